"""Showing a result: as HTML to a person in Jupyter, and as text anywhere else."""

import os
import sys
from typing import Any

from .reports import AnswerState, note_html


def jupyter_shell() -> Any:
    """The shell of the Jupyter kernel that this is, or None."""
    kernel = sys.modules.get("ipykernel.zmqshell")
    shell = sys.modules["IPython"].get_ipython() if kernel else None
    return shell if kernel and isinstance(shell, kernel.ZMQInteractiveShell) else None


def is_watched_by_a_person() -> bool:
    """nbgrader sets this variable while it validates or grades, and goes by errors alone."""
    return jupyter_shell() is not None and "NBGRADER_EXECUTION" not in os.environ


def show_note(state: AnswerState, sentences: list[str]) -> None:
    """Remark on a cell that is not a check, if there is anything to say."""
    if sentences:
        show("\n".join(sentences), note_html(state, sentences))


def show_folded(title: str, markdown: str) -> None:
    """Show text with formulas, which the reader opens when they are ready for it."""
    if markdown and is_watched_by_a_person():
        from IPython.display import display

        folded = f"<details><summary>{title}</summary>\n\n{markdown}\n\n</details>"
        display({"text/plain": markdown, "text/markdown": folded}, raw=True)
    elif markdown:
        print(markdown)


def show(text: str, markup: str) -> None:
    """Show one of the two. A notebook saves both."""
    if is_watched_by_a_person():
        from IPython.display import display

        display({"text/plain": text, "text/html": markup}, raw=True)
    else:
        print(text)
