"""One simulated submission for each kind of damage, and what must come of it."""

import copy
import gzip
import io
import tarfile
from dataclasses import dataclass

import nbformat

from tests.repair.notebooks import (
    ANSWERS,
    ESSAY,
    WRONG_DOUBLE,
    code,
    encoded,
    notebook_of,
    text,
    zipped,
)

IMPORTS, SETUP, DOUBLE, TEST_DOUBLE, SPREAD, TEST_SPREAD, BEST, ASK_WHY, WHY = (
    1, 2, 4, 5, 7, 8, 10, 12, 13
)  # fmt: skip
RAISE = "    raise NotImplementedError()"
# Most cases have one wrong answer, so that they can tell a sure repair from a lucky guess.
FLAWED = ANSWERS | {"double": WRONG_DOUBLE}


@dataclass
class Case:
    name: str
    files: dict
    score: float | None
    says: str  # part of a note; empty if there must be none
    review: bool = False


def cell_cases(template):
    """Damage within the notebook."""
    stubs = notebook_of(template, {})["cells"]
    work = notebook_of(template, FLAWED)["cells"]
    cases = []

    def case(name, changes, says, score=7, review=False, each=dict, order=list, **fields):
        """`changes` gives, by slot, a new source or the cells to stand in its place."""
        cells = []
        for slot, cell in enumerate(work):
            change = changes.get(slot, [cell])
            cells += [cell | {"source": change}] if isinstance(change, str) else change
        notebook = notebook_of(template) | fields
        notebook["cells"] = order([each(copy.deepcopy(cell)) for cell in cells])
        cases.append(Case(name, {"ps1.ipynb": encoded(notebook)}, score, says, review))

    def typed(slot, source):
        return work[slot] | {"source": source}

    def labelled(slot, **labels):
        nbgrader = work[slot]["metadata"]["nbgrader"] | labels
        return work[slot] | {"metadata": {"nbgrader": nbgrader}}

    def bare(cell):
        return cell | {"metadata": {}, "id": None}

    spread, test = work[SPREAD]["source"], work[TEST_SPREAD]["source"]
    head, tail = spread.split("\n", 1)
    best = "best = max(DATA) * scale"

    case("clean", {}, "")
    case("own cells", {SPREAD: [text("Plan"), work[SPREAD], code("1 / 0"), code("")]}, "")
    case(
        "own helper",
        {BEST: [code("top = max(DATA)"), typed(BEST, "scale = 10\nbest = top*10")]},
        "",
    )
    case("edited import", {IMPORTS: "import math, statistics, os"}, "")
    case("blank answer", {SPREAD: [stubs[SPREAD]]}, "", score=4)
    case("blank beside scratch", {SPREAD: [stubs[SPREAD], code("x = 1")]}, "", score=4)
    case("misnamed", {SPREAD: spread.replace("def spread", "def sprad")}, "", score=4)
    case("meant raise", {SPREAD: f"{head}\n    if not x:\n    {RAISE}\n{tail}"}, "")
    case("indented trial", {SPREAD: [work[SPREAD], code("    print(spread([1]))")]}, "")
    case("guarded colab", {IMPORTS: [work[IMPORTS], code(_GUARDED)]}, "")
    case("windows lines", {}, "", each=lambda c: c | {"source": c["source"].replace("\n", "\r\n")})
    case("no ids", {}, "", each=lambda cell: cell | {"id": None}, nbformat_minor=4)

    case("deleted test", {TEST_DOUBLE: []}, "restored: `test_double`")
    case("deleted set-up", {SETUP: []}, "restored: `setup`", review=True)
    case("deleted import", {IMPORTS: []}, "Missing code cells")
    case("emptied import", {IMPORTS: ""}, "Missing code cells")
    case("deleted answer", {SPREAD: []}, "lacks `spread`", score=4, review=True)
    case("edited test", {TEST_DOUBLE: "pass"}, "undone: `test_double`")
    case("edited set-up", {SETUP: "DATA = [0]"}, "undone: `setup`", review=True)
    case("copied test", {TEST_SPREAD: [work[TEST_SPREAD]] * 2}, "more than one cell")
    case("copied set-up", {SETUP: [work[SETUP]] * 2}, "more than one cell")
    case("copied answer", {SPREAD: [work[SPREAD]] * 2}, "more than one cell")
    case("copied stub", {SPREAD: [work[SPREAD], stubs[SPREAD]]}, "more than one cell")
    case("bare copied stub", {SPREAD: [work[SPREAD], bare(stubs[SPREAD])]}, "unanswered copy")
    right = typed(DOUBLE, ANSWERS["double"])
    case("better last", {DOUBLE: [work[DOUBLE], right]}, "more than one cell", score=8)
    case("worse last", {DOUBLE: [right, work[DOUBLE]]}, "different versions", review=True)
    case(
        "better below test",
        {TEST_DOUBLE: [work[TEST_DOUBLE], bare(right)]},
        "versions",
        review=True,
    )
    case("reversed", {}, "put back", order=lambda cells: cells[::-1])
    case("split", {SPREAD: [typed(SPREAD, head), typed(SPREAD, tail)]}, "joined")
    case("split bare head", {SPREAD: [code(head), typed(SPREAD, tail)]}, "joined")
    first, second = work[SETUP]["source"].split("\n")
    case("split set-up", {SETUP: [typed(SETUP, first), code(second)]}, "undone: `setup`")
    fenced = typed(SPREAD, f"```python\n{spread}\n```") | {"cell_type": "markdown"}
    case("retyped answer", {SPREAD: [fenced]}, "back to a code cell")
    case(
        "retyped test", {TEST_SPREAD: [work[TEST_SPREAD] | {"cell_type": "raw"}]}, "back to a code"
    )
    case("retyped essay", {WHY: [work[WHY] | {"cell_type": "code"}]}, "back to a markdown cell")
    case("stripped", {}, "metadata", each=lambda cell: cell | {"metadata": {}})
    case("stripped of ids too", {}, "metadata", each=bare)
    case("ids in metadata", {}, "metadata", each=lambda c: bare(c) | {"metadata": {"id": c["id"]}})
    case("old schema", {SPREAD: [labelled(SPREAD, schema_version=1)]}, "out of date")
    case("raised points", {TEST_SPREAD: [labelled(TEST_SPREAD, points=99)]}, "edited")
    forged = labelled(TEST_SPREAD, grade_id="bonus") | {"source": "pass", "id": "new"}
    case("forged test", {WHY: [work[WHY], forged]}, "no cell `bonus`")
    case("other kernel", {}, "another kernel", metadata={"kernelspec": {"name": "conda-env-py"}})

    case("above the stub", {SPREAD: [code(spread), stubs[SPREAD]]}, "in another cell")
    case("below the stub", {SPREAD: [stubs[SPREAD], code(spread)]}, "in another cell")
    case("above a stub that gives", {BEST: [code(best), stubs[BEST]]}, "in another cell")
    case(
        "above a pass", {SPREAD: [code(spread), typed(SPREAD, f"{head}\n    pass")]}, "another cell"
    )
    case("in markdown", {SPREAD: [stubs[SPREAD], text(spread)]}, "in another cell")
    below = [work[TEST_SPREAD], code(spread)]
    case("below the test", {SPREAD: [stubs[SPREAD]], TEST_SPREAD: below}, "in another cell")
    below = [work[TEST_SPREAD], code("def root(v):\n    return v**0.5"), code(_USES_ROOT)]
    late = {DOUBLE: ANSWERS["double"], SPREAD: [stubs[SPREAD]], TEST_SPREAD: below}
    case("below the test with a helper", late, "`root`, which", score=5, review=True)
    case(
        "in the test",
        {SPREAD: [stubs[SPREAD]], TEST_SPREAD: f"{test}\n{spread}"},
        "cell of its own",
    )
    imports = {
        SETUP: f"import numpy\n{first}\n{second}",
        BEST: "scale = 10\nbest = 10*numpy.max(DATA)",
    }
    case("import in the set-up", imports, "cell of its own")
    swapped = {DOUBLE: spread, SPREAD: ANSWERS["double"]}
    case("swapped answers", swapped, "in another cell", score=8)
    whole = "\n".join(
        c["source"] for c in notebook_of(template)["cells"] if c["cell_type"] == "code"
    )
    pasted = {slot: [] for slot in range(IMPORTS, ASK_WHY)} | {IMPORTS: [code(whole)]}
    case("all in one cell", pasted, "recognised", score=8)
    case("raise first", {SPREAD: f"{head}\n{RAISE}\n{tail}"}, "leftover")
    case("raise above a value", {BEST: f"{stubs[BEST]['source']}\n{best}"}, "leftover")
    case("stub left below", {SPREAD: f"{spread}\n\n{stubs[SPREAD]['source']}"}, "leftover")
    long = f"{head}\n{RAISE}\n{tail}\ntable = {[0] * 20_000}"
    case("raise in a cell too long to mend", {SPREAD: long}, "too long", score=4, review=True)
    case("body alone", {SPREAD: [stubs[SPREAD], code("return 1")]}, "piece", score=4, review=True)
    late = {BEST: "scale = 10\nbest = 10 * top", WHY: [work[WHY], code("top = 6")]}
    case("helper too late", late, "further down", score=3, review=True)

    case("essay below", {WHY: [stubs[WHY], text(ESSAY)]}, "in another cell")
    case("essay above", {WHY: [text(ESSAY), stubs[WHY]]}, "in another cell")
    case("essay as a comment", {WHY: [stubs[WHY], code(f"# {ESSAY}")]}, "in another cell")
    prompt = f"{work[ASK_WHY]['source']}\n\n{ESSAY}"
    case("essay in the prompt", {ASK_WHY: prompt, WHY: [stubs[WHY]]}, "in another cell")
    case("essay far away", {0: [work[0], text(ESSAY)], WHY: [stubs[WHY]]}, "copied into")
    case("two essays", {WHY: [work[WHY], typed(WHY, "A first try.")]}, "more than one cell")

    colab = "from google.colab import drive, files\ndrive.mount('/content/drive')\n%cd /content/a"
    case("colab", {SPREAD: f"{colab}\n{spread}\nfiles.download('a.csv')"}, "switched off")
    installs = (
        "%pip install numpy\n!{sys.executable} -m pip install \\\n  scipy\nif 1:\n  !pip install a"
    )
    case("pip", {SPREAD: f"{installs}\n{spread}"}, "switched off")
    return cases


_GUARDED = "try:\n    import google.colab\n    DATA = []\nexcept ImportError:\n    pass"
_USES_ROOT = "def spread(x):\n    return root(statistics.pvariance(x))"


def file_cases(template, another_assignment):
    """Damage to the file, or to the folder around it."""
    good, blank = encoded(notebook_of(template, FLAWED)), encoded(notebook_of(template, {}))
    better, other = encoded(notebook_of(template)), encoded(notebook_of(another_assignment, {}))
    checkpoint = ".ipynb_checkpoints/ps1-checkpoint.ipynb"
    old = nbformat.writes(nbformat.reads(good.decode(), 4), version=3).encode()
    conflict = good.replace(b'"cells"', b'\n<<<<<<< HEAD\n"a": 1,\n=======\n>>>>>>> main\n"cells"')
    helped = FLAWED | {"spread": "from tools import spread"}
    with_helper = {
        "week 1/ps1.ipynb": encoded(notebook_of(template, helped)),
        "week 1/tools.py": b"from statistics import pstdev as spread",
    }
    graded = {
        "renamed": ({"Given's homework.ipynb": good}, "was graded as"),
        "doubled extension": ({"ps1.ipynb.ipynb": good}, "was graded as"),
        "saved as text": ({"ps1.txt": good}, "was graded as"),
        "bom": ({"ps1.ipynb": b"\xef\xbb\xbf" + good}, "byte-order mark"),
        "utf-16": ({"ps1.ipynb": good.decode().encode("utf-16")}, "not UTF-8"),
        "nbformat 3": ({"ps1.ipynb": old}, "nbformat 3"),
        "nested folder": ({"ps1/ps1/ps1.ipynb": good}, "was graded as"),
        "zip": ({"a.zip": zipped({"ps1.ipynb": good, "__MACOSX/._ps1.ipynb": b"\0"})}, "a.zip"),
        "zip in a zip": ({"a.zip": zipped({"b.zip": zipped({"ps1.ipynb": good})})}, "b.zip"),
        "zip named ipynb": ({"ps1.ipynb": zipped({"ps1.ipynb": good})}, "was graded as"),
        "tar": ({"a.tar.gz": _tarred("ps1.ipynb", good)}, "a.tar.gz"),
        "zip with a helper": ({"a.zip": zipped(with_helper)}, "a.zip"),
        "stale checkpoint": ({"ps1.ipynb": good, checkpoint: better}, ""),
        "broken checkpoint": ({"ps1.ipynb": good, checkpoint: b""}, ""),
        "system clutter": ({"ps1.ipynb": good, "ps1.ipynb:Zone.Identifier": b"[Zone]"}, ""),
        "editor's backup": ({"ps1.ipynb": good, "ps1.ipynb~": better}, ""),
        "equal copies": ({"ps1.ipynb": good, "ps1 (1).ipynb": good + b"\n"}, ""),
        "blank and worked": ({"ps1.ipynb": blank, "mine.ipynb": good}, "has no answers"),
        "with last week's": ({"ps1.ipynb": good, "ps0.ipynb": other}, ""),
        "with exports": ({"ps1.ipynb": good, "ps1.pdf": b"%PDF", "ps1.ipynb.html": b"<html>"}, ""),
    }
    reviewed = {
        "nothing": ({}, None, "No usable `ps1.ipynb`"),
        "empty": ({"ps1.ipynb": b""}, None, "is empty"),
        "cut off": ({"ps1.ipynb": good[:-700]}, None, "cut off"),
        "conflict": ({"ps1.ipynb": conflict}, None, "conflict markers"),
        "script": ({"ps1.py": b"def double(x): ..."}, None, "Python script"),
        "script named ipynb": ({"ps1.ipynb": b"# mine\nimport math"}, None, "Python script"),
        "html": ({"ps1.html": b"<html>"}, None, "HTML"),
        "html named ipynb": ({"ps1.ipynb": b"\n\n<!DOCTYPE html>"}, None, "HTML"),
        "pdf": ({"ps1.pdf": b"%PDF-1.7"}, None, "PDF"),
        "cut-off zip": ({"a.zip": zipped({"ps1.ipynb": good})[:-99]}, None, "damaged"),
        "wrong assignment": ({"ps1.ipynb": other}, None, "wrong assignment"),
        "two that differ": ({"ps1.ipynb": better, "final.ipynb": good}, 8, "Two notebooks differ"),
        "only a checkpoint": ({checkpoint: good}, 7, "checkpoint"),
        "cut off, with a checkpoint": ({"ps1.ipynb": good[:99], checkpoint: better}, 8, "cut off"),
        "blank, with a checkpoint": ({"ps1.ipynb": blank, checkpoint: better}, 8, "checkpoint"),
        "blank, with a script": ({"ps1.ipynb": blank, "ps1.py": b"x = 1"}, 0, "may hold one"),
    }
    return [Case(name, files, 7, says) for name, (files, says) in graded.items()] + [
        Case(name, *expected, review=True) for name, expected in reviewed.items()
    ]


def _tarred(name, content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue())
