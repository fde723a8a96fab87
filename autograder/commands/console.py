"""Printing for the commands. Names and notes come from students, so nothing is read as markup."""

import re
import sys
from typing import Annotated

import typer

AssignmentName = Annotated[
    str, typer.Argument(metavar="ASSIGNMENT", help="The name of a folder in source/.")
]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def say(text: str = "", *, err: bool = False) -> None:
    """Print a line, with terminal control characters made harmless.

    A letter that the output's encoding lacks is escaped, as Windows-1252 lacks the Ł of Łukasz.
    """
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    harmless = _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)
    typer.echo(harmless.encode(encoding, "backslashreplace").decode(encoding), err=err)
