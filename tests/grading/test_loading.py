"""The warm parent loads what students' code will need, and that changes no score."""

import itertools

import pytest

from autograder.execution.parent.imports import safe_to_load
from autograder.execution.parent.session import Session
from autograder.execution.parent.warming import _REHEARSALS
from autograder.execution.protocol.messages import RunCell
from tests.courses import answer, given, grade, graded, submit, write_source


@pytest.mark.parametrize(
    ("cells", "loaded"),
    [
        (["import scipy as sp", "sp.stats.norm"], {"scipy", "scipy.stats"}),
        (["import pandas as pd", "table.plot.bar()"], {"pandas", "matplotlib"}),
        (["import pandas as pd", "'table.plot()'"], {"pandas"}),
        (["import antigravity, scipy", "scipy.test()"], {"scipy"}),
        (["thing.stats.plot()"], set()),
    ],
)
def test_what_a_library_would_import_late_is_loaded_if_it_is_well_known(cells, loaded):
    assert safe_to_load(cells) == loaded


def test_what_a_hidden_test_or_a_given_module_imports_is_loaded_beforehand(tmp_path):
    is_loaded = "import sys\nloaded = set(getattr(sys, 'modules'))"
    hidden = "import scipy.special, aid\nassert {'scipy.special', 'sympy'} <= loaded"
    cells = [given("setup", is_loaded), answer("x", "x = 1"), graded("test", 1, "", hidden)]
    write_source(tmp_path, cells).with_name("aid.py").write_text("import sympy")
    submit(tmp_path, "a", {"x": "x = 2"})
    assert grade(tmp_path).scorecards["a"].score == 1


def test_one_students_import_does_not_fail_another_on_a_test_that_forbids_it(tmp_path):
    forbid = graded("test", 1, "", "assert 'scipy' not in sys.modules")
    write_source(tmp_path, [given("setup", "import sys"), answer("x", "x = 1"), forbid])
    for student, code in {"a": "import scipy", "b": "x = 2"}.items():
        submit(tmp_path, student, {"x": code})
    scorecards = grade(tmp_path, jobs=1).scorecards
    assert [scorecards[student].score for student in "ab"] == [0, 1]


def test_a_classmates_import_adds_no_colour_map(tmp_path):
    cells = [given("setup", "import matplotlib as mpl"), answer("x", "x = 1")]
    write_source(tmp_path, [*cells, graded("test", 1, "", "assert x")])
    uses = "x = mpl.colormaps['rocket']"
    class_ = {"a": uses, "b": f"import seaborn\n{uses}", "c": uses, "d": f"{uses}\nimport seaborn"}
    for student, code in class_.items():
        submit(tmp_path, student, {"x": code})
    scorecards = grade(tmp_path, jobs=1).scorecards
    assert [scorecards[student].record.score for student in class_] == [0, 1, 0, 0]


def test_code_that_could_tell_gets_no_library_ahead_of_time(tmp_path):
    below = given("plots", "import matplotlib.pyplot as plt")
    write_source(tmp_path, [answer("x", "x = 1"), graded("test", 1, "", "assert x"), below])
    width = "from matplotlib import rcParams\nx = rcParams['lines.linewidth'] == 4"
    class_ = {
        "submodule": "import matplotlib\nx = hasattr(matplotlib, 'pyplot')",
        "environment": f"open('r', 'w').write('lines.linewidth: 4')\n%env MATPLOTLIBRC=r\n{width}",
        "file": width,
    }
    for student, code in class_.items():
        notebook = submit(tmp_path, student, {"x": code})
    notebook.with_name("matplotlibrc").write_text("lines.linewidth: 4")
    scorecards = grade(tmp_path, jobs=1).scorecards
    assert [scorecards[student].record.score for student in class_] == [0, 1, 1]


def test_what_is_loaded_does_not_depend_on_who_came_before(launcher, monkeypatch):
    monkeypatch.setattr("autograder.execution.parent.fork_launcher._MOST_BRANCHES", 2)
    ask = RunCell("import sys; sorted({'ipywidgets', 'sympy'} & set(sys.modules))")
    wanted = [["sympy"], ["ipywidgets"], [], ["ipywidgets", "sympy"], ["ipywidgets"], ["sympy"], []]
    for modules in wanted:
        launcher.load_for_submission(set(modules))
        with Session(launcher, {}) as session:
            assert session.run(ask).result == str(modules)


def test_the_rehearsals_run_as_they_were_meant_to(launcher):
    cells = [each for each in itertools.chain(*_REHEARSALS.values()) if isinstance(each, RunCell)]
    with Session(launcher, {}) as session:
        errors = {reply.error.name for reply in map(session.run, cells) if reply.error}
    assert errors == {"AssertionError"}  # A failing test is rehearsed too.
