"""The set-up cell of a standalone notebook, which carries the notebook's files as a zip."""

import base64
from collections.abc import Iterator

from msgspec.structs import replace

from autograder.notebooks.cells import Cell

BESIDE = "beside"
"""The zip's folder of files that are put beside the notebook."""
APART = "apart"
"""And that of modules which another notebook in the same folder may have in another version."""

# Handed-in notebooks are recognised by these two, so they never change.
_OPENING = "# @title Set-up: run this cell first"
_CALL = '_unpack_course_files("'

_CODE = f"""\
{_OPENING}. It unpacks the files that this notebook needs.
def _unpack_course_files(packed):
    import atexit, base64, io, pathlib, shutil, sys, tempfile, zipfile
    folder = pathlib.Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(folder)
    sys.path.insert(0, str(folder / "{APART}"))
    for given in filter(pathlib.Path.is_file, folder.glob("{BESIDE}/**/*")):
        path = given.relative_to(folder / "{BESIDE}")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(given, path)
        elif path.read_bytes() != given.read_bytes():
            print(f"Your own {{path}} was kept. For the course's, rename it and run this again.")
"""
# JupyterLab folds it by the first of these, and Colab by the second.
_METADATA = {"jupyter": {"source_hidden": True}, "cellView": "form", "editable": False}


def setup_cell(archive: bytes) -> Cell:
    """A folded cell that unpacks the zip when it is run."""
    source = f'{_CODE}{_CALL}{base64.b64encode(archive).decode()}")'
    return Cell("code", source, "standalone-set-up", _METADATA)


def archives_in(source: str) -> Iterator[bytes]:
    """The zips that a cell carries. Raises `binascii.Error` if one is damaged."""
    for line in source.split("\n"):
        if line.startswith(_CALL):
            text = line.removeprefix(_CALL).partition('"')[0]
            yield base64.b64decode(text.encode(), validate=True)


def without_setup(cells: list[Cell]) -> list[Cell]:
    """The cells as in the kit's notebook. What a student typed around the set-up code stays."""
    kept = []
    for cell in cells:
        before, _, rest = cell.source.partition(_OPENING)
        _, call, rest = rest.partition(f"\n{_CALL}")
        typed = before + rest.partition("\n")[2]
        if not call:
            kept.append(cell)
        elif typed.strip():
            kept.append(replace(cell, source=typed))
    return kept
