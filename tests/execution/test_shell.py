"""Cells behave as in Jupyter, confined or not."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from autograder.execution.parent.session import Session
from autograder.execution.protocol.messages import RunCell

FILES = {"data/n.txt": b"41", "helper.py": b"def inc(n): return n + 1"}
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"


@pytest.fixture(scope="module", params=["confined", "unconfined"])
def run(request, launch):
    launcher = launch(confined=request.param == "confined")
    launcher.preload({"matplotlib"})
    with Session(launcher, FILES) as session:
        yield lambda source, **options: session.run(RunCell(source, **options))


def printed(reply):
    return "".join(output.get("text", "") for output in reply.outputs)


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("from helper import inc\ninc(int(open('data/n.txt').read()))", "42"),
        ("import asyncio\nawait asyncio.sleep(0)\n7", "7"),
        ("lines = !echo a; echo b\nlist(lines)", "['a', 'b']"),
        ("%%time\n3 + 4", "7"),
        ("%timeit -n1 -r1 -q 1\n%precision 3\n2", "2"),
        ("%%capture kept\nprint('x')", None),
        ("%load_ext autoreload\n%autoreload 0\n1", "1"),
        ("import multiprocessing.pool as p\np.ThreadPool(2).map(abs, [-1])", "[1]"),
        ("import multiprocessing as m\nm.get_context('fork').Pool(2).map(abs, [-2])", "[2]"),
        ("import asyncio\nasync def c(): return 9\nasyncio.create_task(c()).done()", "False"),
        ("import psutil\npsutil.Process().memory_info().rss > 0", "True"),
        ("import threadpoolctl\nlen(threadpoolctl.threadpool_info()) > 0", "True"),
        ("type(get_ipython()).__name__", "'ZMQInteractiveShell'"),
        ("'IPKernelApp' in get_ipython().config", "True"),
        ("import ipywidgets\nipywidgets.interact(lambda x: 1 / 0, x=1)\n2", "2"),
        ("5;", None),
        ("  6", "6"),
        ("def f(): return 8\nimport inspect\ninspect.getsource(f)", "'def f(): return 8\\n'"),
        ("__name__, __spec__", "('__main__', None)"),
        ("import os\nos.environ['NBGRADER_EXECUTION']", "'autograde'"),
        ("import sys\nsys.stdout.buffer.write(b'x'); sys.stdout.flush()", None),
        (
            "from concurrent.futures import ThreadPoolExecutor as T\nT(2).submit(abs, -1).result()",
            "1",
        ),
    ],
)
def test_gives(run, source, result):
    reply = run(source)
    assert (reply.error, reply.result) == (None, result)


def test_shell_lines_and_prints_keep_their_order(run):
    assert printed(run("name = 'b'\nprint('a')\n!echo {name}\nprint('c')")) == "a\nb\nc\n"


def test_a_written_file_can_be_run(run):
    run("%%writefile script.py\nprint('ran')")
    assert printed(run("%run script.py\n!python script.py")) == "ran\nran\n"


@pytest.mark.parametrize(
    "source", [PLOT, f"%matplotlib inline\n{PLOT}plt.show()", f"%matplotlib notebook\n{PLOT}"]
)
def test_figures_are_inline(run, source):
    (output,) = [output for output in run(source).outputs if "data" in output]
    assert base64.b64decode(output["data"]["image/png"]).startswith(b"\x89PNG")
    assert run("plt.get_fignums()").result == "[]"


@pytest.mark.parametrize("legend", ["", "plt.legend(['a'], bbox_to_anchor=(1.6, 1));"])
def test_figures_are_cropped_as_ipython_crops_them(run, legend):
    usual = "from IPython.core.pylabtools import print_figure\nfrom IPython.display import Image\n"
    reply = run(f"{usual}{PLOT}{legend}display(Image(print_figure(plt.gcf())))")
    theirs, ours = (
        np.asarray(Image.open(io.BytesIO(base64.b64decode(output["data"]["image/png"]))))
        for output in reply.outputs
    )
    assert np.abs(np.subtract(ours.shape, theirs.shape)).max() <= 2
    assert (ours < 128).sum() == pytest.approx((theirs < 128).sum(), rel=0.1)


def test_rich_display_with_updates_and_clearing(run):
    reply = run(
        "from IPython.display import HTML, clear_output\nprint('old'); clear_output(wait=True)\n"
        "display(HTML('<b>1</b>'), display_id=True).update(HTML('<b>2</b>'))"
    )
    assert [output["data"]["text/html"] for output in reply.outputs] == ["<b>2</b>"]


def test_widgets_run_their_function(run):
    reply = run(
        "import ipywidgets\nseen = []\nipywidgets.interact(lambda x: seen.append(x), x=3)\nseen"
    )
    assert (reply.error, reply.result) == (None, "[3]")


@pytest.mark.parametrize(
    ("source", "name", "line"),
    [
        ("def f():\n    return 1 / 0\n\nf()", "ZeroDivisionError", 4),
        ("def f(:", "SyntaxError", 0),
        ("%no_such_magic", "UsageError", 1),
        ("input()", "EOFError", 1),
        ("exit()", "SystemExit", 1),
        ("import sys\nsys.exit(0)", "SystemExit", 2),
        ("def f(): f()\nf()", "RecursionError", 2),
        ("raise ValueError('\\ud800')", "ValueError", 1),
        ("import mle_helpers", "ModuleNotFoundError", 1),
    ],
)
def test_errors(run, source, name, line):
    reply = run(source)
    assert (reply.error.name, reply.error.line) == (name, line)
    assert [out["ename"] for out in reply.outputs if out["output_type"] == "error"] == [name]
    assert run("1").result == "1"
