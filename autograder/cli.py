"""The `mle-course` command."""

import gc
import logging
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from autograder.commands.bundle import bundle
from autograder.commands.collect import collect
from autograder.commands.console import TerminalHandler, say
from autograder.commands.demo import demo
from autograder.commands.explain import explain
from autograder.commands.export import export
from autograder.commands.feedback import feedback
from autograder.commands.grade import grade
from autograder.commands.init import init
from autograder.commands.mark import mark
from autograder.commands.publish import publish
from autograder.commands.refresh import refresh
from autograder.commands.release import release
from autograder.commands.report import report
from autograder.commands.solutions import solutions
from autograder.commands.status import status
from autograder.commands.upgrade import upgrade
from autograder.commands.watch import watch
from autograder.patches import skip_iri_checker
from autograder.tracebacks import explain_error

_log = logging.getLogger("autograder")


class _Commands(TyperGroup):
    """Gives `--verbose` to each command too, so that it may also follow the command's name."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        (verbose,) = (option for option in self.params if option.name == "verbose")
        for command in self.commands.values():
            command.params.append(verbose)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"mle-course {version('mle-course')}")
        raise typer.Exit


def _be_verbose(wanted: bool) -> None:
    if wanted:
        _log.setLevel(logging.INFO)


def _common_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Show the version and exit.", callback=_show_version, is_eager=True
        ),
    ] = False,
    verbose: Annotated[
        bool,
        typer.Option(
            "--verbose",
            "-v",
            help="Say what is being done.",
            callback=_be_verbose,
            expose_value=False,
        ),
    ] = False,
) -> None:
    """Declares the options. Their callbacks do the work."""


app = typer.Typer(
    cls=_Commands,
    help="Release, grade and publish a Jupyter course. Run it in the course folder.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.callback()(_common_options)
app.command()(demo)
app.command()(init)
app.command()(publish)
app.command()(release)
app.command()(collect)
app.command()(grade)
app.command()(watch)
app.command()(mark)
app.command()(feedback)
app.command()(report)
app.command()(export)
app.command()(solutions)
app.command()(bundle)
app.command()(status)
app.command()(explain)
app.command()(refresh)
app.command()(upgrade)


def main() -> None:
    """Run the `mle-course` command."""
    skip_iri_checker()
    gc.set_threshold(20_000)  # imports are most of a short command, and make little garbage
    _log.addHandler(TerminalHandler())
    _log.setLevel(logging.WARNING)
    _log.propagate = False  # A config or a library may give the root logger a handler too.
    try:
        app(prog_name="mle-course")
    except Exception as error:
        say(f"Error: {explain_error(error)}", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # Python would otherwise take every loaded module apart before it exits.
