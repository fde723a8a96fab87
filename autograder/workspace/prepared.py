"""An assignment's notebooks after preprocessing, in a form that can be stored."""

import msgspec

from autograder.notebooks.cells import Template


class PreparedNotebooks(msgspec.Struct):
    """What it takes nbgrader, or a Markdown parser, to work out."""

    templates: list[Template]
    released: dict[str, str]
    stubs: dict[str, bytes]  # the Python files with solution marks, as released
    shown_files: list[str]  # which the released notebooks link
    model_files: list[str]
