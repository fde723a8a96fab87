"""Each patch of a library's private parts still takes hold. A failure means that it has changed."""

import inspect
import subprocess
import sys
from unittest import mock

import IPython
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from autograder import patches
from autograder.execution.parent.session import Session
from autograder.execution.protocol.messages import RunCell


def result_of(launcher, source):
    with Session(launcher, {}) as session:
        reply = session.run(RunCell(source))
    assert reply.error is None
    return reply.result


def test_nbformat_works_without_the_iri_checker():
    code = (
        "from autograder.patches import skip_iri_checker; skip_iri_checker()\n"
        "import sys, nbformat; nbformat.validate(nbformat.v4.new_notebook())\n"
        "assert 'lark' not in sys.modules, 'a grammar is built all the same'"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_unseeded_generators_differ_from_each_other_but_not_between_runs(launch):
    source = "from numpy.random import default_rng as g\ng().random(), g().random()"
    first, second = (result_of(launch(), source) for _ in range(2))
    assert first == second
    assert len(set(first.strip("()").split(", "))) == 2


def test_a_semaphore_is_shared_with_a_fork_in_the_confinement(launch):
    source = (
        "import multiprocessing\nfork = multiprocessing.get_context('fork')\n"
        "s = fork.Semaphore(0)\np = fork.Process(target=s.release)\np.start(); p.join()\n"
        "s.acquire(False), s.acquire(False)"
    )
    assert result_of(launch(), source) == "(True, False)"


def test_processes_start_by_fork_whatever_pythons_default_is():
    code = (
        "import multiprocessing as m; from autograder.patches import start_processes_by_fork\n"
        "m.context._default_context._default_context = m.get_context('spawn')\n"
        "start_processes_by_fork(); assert m.get_start_method(allow_none=True) is None\n"
        "assert m.get_start_method() == 'fork'"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(IPython.version_info < (9, 2), reason="it keeps no such history")
@pytest.mark.parametrize("method", ["_tee", "_format_exception_for_storage"])
def test_ipython_still_calls_what_the_shell_overrides(method):
    assert method in vars(patches.WithoutOutputHistory)
    assert f"self.{method}(" in inspect.getsource(IPython.InteractiveShell)


def test_a_log_axis_needs_no_formula_parsed_in_a_students_process(launch):
    source = (
        "import matplotlib.pyplot as plt; from unittest import mock\n"
        "with mock.patch('matplotlib._mathtext.Parser.parse', side_effect=SystemExit) as parse:\n"
        "    plt.loglog([1, 1e5], [1e-4, 1]); plt.show()\n"
        "    plt.semilogx([1, 1e5], [0, 1]); plt.legend('a', bbox_to_anchor=(2, 1)); plt.show()\n"
        "parse.call_count"
    )
    launcher = launch()
    launcher.preload({"matplotlib"})
    assert result_of(launcher, source) == "0"


def test_most_ticks_are_copied_and_can_still_be_changed_one_by_one(speed_up_matplotlib):
    speed_up_matplotlib()
    canvas = FigureCanvasAgg(Figure())
    axis = canvas.figure.subplots().xaxis
    with mock.patch.object(axis, "_get_tick", wraps=axis._get_tick) as built:
        canvas.draw()
    labels = axis.get_ticklabels()
    assert 0 < 2 * built.call_count < len(labels)
    labels[-1].set(color="red", fontsize=33)
    assert all(each.get_color() != "red" and each.get_fontsize() != 33 for each in labels[:-1])


def test_ticks_are_placed_once_in_a_drawing():
    canvas = FigureCanvasAgg(Figure())
    axis = canvas.figure.subplots().xaxis

    def placings():
        with mock.patch.object(axis, "get_majorticklocs", wraps=axis.get_majorticklocs) as spy:
            canvas.draw()
            canvas.figure.get_tightbbox(canvas.get_renderer())
        return spy.call_count

    with patches.ticks_placed_once(canvas.figure):
        patched = placings()
    assert 0 < 2 * patched <= placings()
