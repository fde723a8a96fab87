"""The `mle-course` command."""

import gc
import sys

import typer

from autograder.commands.bundle import bundle
from autograder.commands.collect import collect
from autograder.commands.console import say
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
from autograder.errors import CourseError
from autograder.patches import skip_iri_checker

app = typer.Typer(
    help="Release, grade and publish a Jupyter course. Run it in the course folder.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)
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
    try:
        app(prog_name="mle-course")
    except (CourseError, OSError) as error:
        say(f"Error: {error}", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # Python would otherwise take every loaded module apart before it exits.
