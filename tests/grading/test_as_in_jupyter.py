"""A real ipykernel and the engine give equal values, errors and scores."""

import os
import random

import pytest

from tests.courses import answer, given, grade, graded, scores, submit, write_source
from tests.grading.jupyter import Check, in_engine, in_jupyter

PLOT = "import matplotlib.pyplot as plt\n"
SHOW = "print('between')"
SMALL = {
    "magics in assignments": ["y = %timeit -q -o -n1 -r1 1\nfiles = !echo a b", "files, y.loops"],
    "shell lines": ["n = 2\n!echo {n} $n\nprint(_exit_code)", "%%bash\necho from bash"],
    "automagic": ["mkdir sub", "import os\nos.path.isdir('sub')"],
    "install inside a string": ['HELP = """\npip install numpy\n"""', "HELP"],
    "history": ["2 + 3", "_ * 2", "__, len(Out) > 0"],
    "semicolon": ["3;", "4; # quiet", "x = 1; x"],
    "pasted prompts": [">>> x = 2\n>>> x + 1", "    y = 3\n    y"],
    "half a cell": ["a = 1\n1 / 0\nb = 2", "a", "b"],
    "syntax": ["a = 1\nb = (", "a", "if True:\nprint(1)", "print 'x'", "x = “a”"],
    "future import": ["from __future__ import annotations", "def f(x: Missing): return x", "f(1)"],
    "await": ["import asyncio\nawait asyncio.sleep(0)\n7", "asyncio.run(asyncio.sleep(0))"],
    "capture": ["%%capture out\nprint('x')\n5", "out.stdout"],
    "own module": ["%%writefile own.py\nv = [1]", "import own\nown.v", "!python own.py"],
    "pickle": ["class A: pass", "import pickle\ntype(pickle.loads(pickle.dumps(A()))) is A"],
    "doctest": ["def f():\n    '>>> 1\\n1'", "import doctest\ndoctest.testmod()"],
    "stored variables": ["a = 1\n%store a\ndel a", "%store -r a\n%store -d a\na"],
    "reset": ["x = 1", "%reset -f", "x"],
    "every value": ["get_ipython().ast_node_interactivity = 'all'", "1\n2"],
    "rich values": [
        "from IPython.display import HTML, Markdown\ndisplay(HTML('a'), Markdown('b'))"
    ],
    "clearing": ["from IPython.display import clear_output\nprint(1); clear_output(); print(2)"],
    "figures": [f"{PLOT}plt.plot([1]);", "fig, _ = plt.subplots()\nfig", "plt.get_fignums()"],
    "shadowed builtins": ["list = len = print = sum = None", "1 + 1", "len([])"],
    "unknown magic": ["%nonsense", "%%nonsense\n1", "x = 1\n%%time\nx"],
    "thread": ["import threading as t\nw = t.Thread(target=print, args=[1]); w.start(); w.join()"],
    "a test looks at a drawn figure": [
        Check(hidden="assert True"),
        f"{PLOT}dots = plt.scatter([1, 2], [1, 2], c=[1, 2])",
        Check(hidden="assert len(dots.get_facecolors()) == 2"),
    ],
    "a test defines a helper": [Check(hidden="def h(): return 0.5"), SHOW, Check(hidden="h()")],
    "an answer uses a test's import": [Check(hidden="import math"), "v = math.cos(1)", Check("v")],
    "a function reads a test's variable": [
        "def f(): return x",
        Check(hidden="x = 0.25"),
        SHOW,
        Check(hidden="f()"),
    ],
    "a test forbids a function": [
        "import types; box = types.ModuleType('box'); box.f = abs",
        Check(hidden="box.f = None"),
        SHOW,
        Check(hidden="box.f(1)"),
    ],
    "a test changes a module in the folder": [
        "%%writefile own.py\nseen = []\ndef f(): seen.append(1); return 1 / len(seen)",
        "from own import f",
        Check(hidden="f()"),
        SHOW,
        Check(hidden="f()"),
    ],
    "a test reads a half-read file": [
        "open('n', 'w').write('1234'); f = open('n', 'rb', buffering=0)",
        Check(hidden="int(f.read(1)) / 10"),
        "f.read()",
    ],
    "a later cell removes a folder": [
        "import os, shutil; os.makedirs('a/b'); open('a/n', 'w').write('0.5')",
        Check(hidden="os.rmdir('a/b'); float(open('a/n').read())"),
        "shutil.rmtree('a'); os.mkdir('c')",
        Check(hidden="assert os.path.isdir('c')"),
    ],
    "a later cell replaces a large file": [
        "import os; open('big', 'wb').write(bytes(2_000_000))",
        Check(hidden="os.path.getsize('big') / 4e6"),
        "open('big', 'wb').write(b'')",
    ],
    "a later cell removes the working folder": [
        "import os; os.mkdir('o'); os.chdir('o')",
        Check(hidden="open('f', 'w').close()"),
        "os.chdir('..'); os.rmdir('o')",
    ],
    "a later cell waits for the end of a pipe": [
        "import subprocess as s; cat = s.Popen(['cat'], stdin=s.PIPE)",
        Check(hidden="assert cat.poll() is None"),
        "cat.stdin.close(); cat.wait(20)",
    ],
    "a test needs a live thread": [
        "from concurrent.futures import ThreadPoolExecutor as T\nt = T(1); t.submit(int).result()",
        Check(hidden="t.submit(float, '0.5').result()"),
        "t.shutdown()",
    ],
    "a test changes an array under another name": [
        "import numpy as np; whole = np.ones(2); part = whole[:1]",
        Check(hidden="whole /= 2"),
        SHOW,
        Check(hidden="float(part[0])"),
    ],
    "a definition between tests copies a value": [
        Check(hidden="x = 0.5"),
        "y = x",
        Check(hidden="pass"),
        SHOW,
        Check(hidden="y"),
    ],
    "a test uses up an iterator": [
        "g = (n / 10 for n in range(9))",
        Check(hidden="next(g)"),
        SHOW,
        Check(hidden="next(g)"),
    ],
    "a test fills a cache": [
        "import functools\nk = 0.1\n@functools.cache\ndef f(): return k",
        Check(hidden="f()"),
        f"k = 0.2; {SHOW}",
        Check(hidden="f()"),
    ],
    "arguments": ["import argparse\nargparse.ArgumentParser().parse_args()"],
    "a visible test fits a model": [
        "class M:\n  def fit(self, x): self.mean = x; return self\nmodel = M()",
        Check("assert model.fit(2) is model", "assert model.mean == 2"),
        "print(model.mean)",
    ],
    "a module with the grader's name": [
        "%%writefile autograder.py\nv = 0.5",
        "from autograder import v",
        Check(hidden="v"),
    ],
    "a definition fails after a test": [Check(hidden="assert 1"), "def f(x=missing): pass"],
}

START = """
import decimal, mpmath, os, random, numpy as np
open("own.py", "w").write("k = 1\\ndef get(): return k")
import own
log = open("open.log", "w")
def make():
    count = 0
    def tick():
        nonlocal count
        count += 1
        return count
    return tick
tick = make()
n, items, table, array, rng = 1, [1], {"k": 1}, np.arange(4.0), np.random.default_rng(1)
same, view = items, array[1:]
def remember(x, seen=[]): seen.append(x); return len(seen)
def scaled(x): return n * x
def bump():
    global n
    n += 1
class Counter:
    total = 0
    def add(self): Counter.total += 1; return self.total
counter = Counter()
def grade(*values): return sum(map(float, values)) * 0.137 % 1
"""
CHANGES = [
    "n += 1", "n = 7", "bump()", "items.append(n)", "items = [n, 2]", "same.reverse()",
    "table['k'] += 1", "array *= 2", "view[0] += 1", "remember(0)", "counter.add()", "fresh = n",
    "del fresh", "rng.random()", "rng = np.random.default_rng(n)", "np.random.rand()",
    "random.random()", "np.random.seed(n)", "open('log', 'a').write('x')", "os.mkdir('made')",
    "os.remove('log')", "for i in range(3): fresh = i", "def scaled(x): return x + len(items)",
    "np.seterr(divide='raise')", "1 / 0", "import math", "pass", "other = 3", "other = abs(4)",
    "decimal.getcontext().prec = n + 1", "mpmath.mp.dps = n", "np.set_printoptions(precision=n)",
    "tick()", "own.k += 1", "os.environ['SETTING'] = str(n)", "log.write('x'); log.flush()",
]  # fmt: skip
READINGS = [
    "n", "sum(items)", "len(same)", "table['k']", "array.sum()", "view[0]", "remember(1)",
    "Counter.total", "fresh", "i", "rng.random()", "np.random.rand()", "random.random()",
    "len(open('log').read())", "os.path.isdir('made')", "scaled(2)", "math.pi",
    "np.isinf(np.ones(1) / 0)[0]", "2", "3", "decimal.Decimal(1) / 7", "mpmath.mpf(1) / 7",
    "len(str(np.ones(1) / 7))", "tick()", "own.get()", "os.environ.get('SETTING', 0)",
    "os.path.getsize('open.log')", "eval('n')",
]  # fmt: skip


def random_notebook(seed):
    """Cells and tests that change and read a little shared state, in many ways."""
    rng = random.Random(seed)

    def changes():
        return rng.sample(CHANGES, rng.randrange(3))

    def reading(function):
        return f"{function}({', '.join(rng.sample(READINGS, rng.randint(1, 3)))})"

    cells = [START]
    for _ in range(rng.randint(4, 9)):
        kind = rng.choices(["quiet", "shows", "hidden", "visible"], [2, 3, 5, 1])[0]
        if kind == "hidden":
            hidden = "\n".join([*changes(), reading("grade")])
            cells.append(Check("\n".join(changes()[:1]), hidden))
        elif kind == "visible":
            cells.append(Check(reading("grade")))
        else:
            cells.append("\n".join([*changes(), reading("print") if kind == "shows" else "pass"]))
    return cells


@pytest.mark.parametrize("name", SMALL)
def test_a_small_notebook(kernel, launcher, name):
    assert in_engine(launcher, SMALL[name]) == in_jupyter(kernel, SMALL[name])


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_NOTEBOOKS", "30"))))
def test_a_random_notebook(kernel, launcher, seed):
    cells = random_notebook(seed)
    assert in_engine(launcher, cells) == in_jupyter(kernel, cells), cells


def test_a_class_gets_the_kernels_scores_in_any_order_and_with_any_jobs(kernel, tmp_path):
    rng = random.Random(0)
    tests = [f"{rng.choice(CHANGES)}\ngrade({', '.join(rng.sample(READINGS, 3))})" for _ in "123"]
    tests.append("import matplotlib\nassert 'rocket' in matplotlib.colormaps")
    imports = ["import seaborn", "import sympy", "pass", "pass", "pass"]
    class_ = [[each, *rng.sample(CHANGES, 3)] for each in imports]
    source = [given("start", START)]
    for number, test in enumerate(tests):
        source += [answer(f"a{number}", "pass"), graded(f"t{number}", 1, "", test)]
    found = []
    for jobs in (1, 2):
        root, ids = tmp_path / str(jobs), rng.sample("abcde", 5)
        write_source(root, source)
        for student, answers in zip(ids, class_, strict=True):
            submit(root, student, {f"a{number}": code for number, code in enumerate(answers)})
        scorecards = grade(root, jobs=jobs).scorecards
        found.append([list(scores(scorecards[student]).values()) for student in ids])
    assert found[0] == found[1]
    assert [each[-1] for each in found[0]] == [1, 0, 0, 0, 0]
    for answers, ours in zip(class_, found[0], strict=True):
        # The last test is left out, as the one kernel cannot forget an import.
        pairs = zip(["pass", *answers[1:3]], tests, strict=False)
        cells = [cell for code, test in pairs for cell in (code, Check(hidden=test))]
        assert ours[:-1] == pytest.approx(in_jupyter(kernel, [START, *cells])[1])
