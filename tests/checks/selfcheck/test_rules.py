"""Rules follow an answer into its helpers, and nowhere else."""

import ast

import pytest

from autograder.checks import NoLoops, Without
from autograder.checks.selfcheck.reach import Program, fingerprint, reach_of

GIVEN = "def given(X):\n    return [np.linalg.lstsq(X, row) for row in X]"
MODULES = {
    "aid.py": "from numpy import linalg\ndef fit(X): return linalg.lstsq(X)\ndef fine(X): return X",
    "relay.py": "from numpy.linalg import lstsq\nimport relay",
    "own.py": "import numpy as np\ndef mean(x): return sum(x) / len(x)",
    "tools.ipynb": '{"cells": [{"cell_type": "code", "source": ["fit = np.linalg.lstsq"]}]}',
}
RUN = "get_ipython().run_line_magic('run', '{}')\ndef f(X): return {}(X)"
LSTSQ, LOOPS = Without("np.linalg.lstsq"), NoLoops()


def is_broken(rule, code):
    program = Program(ast.parse(f"import numpy as np\n{GIVEN}\n{code}").body, MODULES.get)
    reach = reach_of("f", program, [fingerprint(ast.parse(GIVEN).body[0])])
    return rule.breach(reach, "f") is not None


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        (LSTSQ, "def f(X): return np.linalg.lstsq(X)[0].T"),
        (LSTSQ, "def f(X): return g(X)\ndef g(X): return h(X)\nh = np.linalg.lstsq"),
        (LSTSQ, "import numpy.linalg as la\nf = lambda X: la.lstsq(X)"),
        (LSTSQ, "def f(X):\n    from numpy.linalg import lstsq as go\n    return go(X)"),
        (LSTSQ, "from numpy.linalg import *\ndef f(X): return lstsq(X)"),
        (LSTSQ, "la = np.linalg\ndef f(X): return la.lstsq(X)"),
        (LSTSQ, "def f(X):\n    la = np.linalg\n    return la.lstsq(X)"),
        (LSTSQ, "def f(X): return getattr(np.linalg, 'lstsq')(X)"),
        (LSTSQ, "def f(X, go=np.linalg.lstsq): return go(X)"),
        (LSTSQ, "from numpy.linalg import lstsq\ndef f(X, lstsq=lstsq): return lstsq(X)"),
        (LSTSQ, "g = np.linalg.lstsq\ndef f(X): return g([g for g in X])"),
        (LSTSQ, "class A:\n    def go(self, X): return np.linalg.lstsq(X)\nf = A().go"),
        (LSTSQ, "w = np.linalg.lstsq(X)\nw = w[0]\nf = w\nw = 0"),
        (LSTSQ, "import aid\ndef f(X): return aid.fit(X)"),
        (LSTSQ, "from aid import fit as f"),
        (LSTSQ, "import relay\ndef f(X): return relay.lstsq(X)"),
        (LSTSQ, "from numpy.linalg import lstsq as f"),
        (Without("scipy.stats.*"), "from scipy import stats\ndef f(x): return stats.norm.pdf(x)"),
        (Without("var"), "def f(x): return (2 * x).var()"),
        (LSTSQ, "from pylab import *\ndef f(X): return lstsq(X)"),
        (LSTSQ, "from numpy import *\ndef f(X): return linalg.lstsq(X)"),
        (LSTSQ, "from aid import *\ndef f(X): return fit(X)"),
        (LSTSQ, "from relay import *\ndef f(X): return lstsq(X)"),
        (LSTSQ, "import own\ndef f(X): return own.np.linalg.lstsq(X)"),
        (LSTSQ, RUN.format("-i ./aid.py", "fit")),
        (LSTSQ, RUN.format("tools.ipynb", "fit")),
        (LSTSQ, "exec(open('aid.py').read())\nf = fit"),
        (LSTSQ, "def f(X): return eval('np.linalg.lstsq(X)')"),
        (LSTSQ, "def f(X): return eval('np.linalg.' + 'lstsq')(X)"),
        (LSTSQ, "def f(X): return __import__('numpy').linalg.lstsq(X)"),
        (Without("own.mean"), "from own import mean as f"),
        (Without("np.sum"), "from numpy import *\ndef f(x): return sum(x)"),
        (Without("sum"), "def f(x): return sum(x)"),
        (LOOPS, "def g(x):\n    while x: x -= 1\ndef f(x): return g(x)"),
        (LOOPS, "def f(x): return sum(a for a in x)"),
        (LOOPS, "def f(x): return [a for a in [*x]]"),
        (LOOPS, "f = np.vectorize(abs)"),
        (LOOPS, "def f(x): return list(map(abs, x))"),
        (LOOPS, "f = []\nfor a in x:\n    f.append(a)"),
        (LOOPS, "f = np.zeros(3)\nfor a in x:\n    f[a] = 1"),
    ],
)
def test_breaches(rule, code):
    assert is_broken(rule, code)


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        (LSTSQ, "def f(X):\n    'Not np.linalg.lstsq.'\n    return np.linalg.solve(X)  # lstsq"),
        (LSTSQ, "def f(X): return np.linalg.lstsq(X)\ndef f(X): return X"),
        (LSTSQ, "def f(X): return X\nassert f(X) == np.linalg.lstsq(X)"),
        (LSTSQ, "w = np.linalg.lstsq(X)\ndef f(X):\n    w = X\n    return w"),
        (LSTSQ, "def lstsq(X): return X\ndef f(X): return lstsq(X)"),
        (LSTSQ, "from scipy import linalg\ndef f(X): return linalg.lstsq(X)"),
        (LSTSQ, "import aid\ndef f(X): return aid.fine(X)"),
        (LSTSQ, "def f(X): return given(X)"),
        (Without("var"), "def f(x):\n    var = x @ x\n    return var"),
        (Without("var"), "def var(x): return x @ x\ndef f(x): return var(x)"),
        (
            Without("var"),
            "class f:\n    def fit(self, x):\n        self.var = x\n        return self.var",
        ),
        (LSTSQ, RUN.format("aid", "fine")),
        (LSTSQ, "def f(X): return eval('X + 1')"),
        (Without("mean"), "import own\ndef f(x): return own.mean(x)"),
        (Without("mean"), "from own import mean\ndef f(x): return mean(x)"),
        (Without("mean"), "from own import *\ndef f(x): return mean(x)"),
        (Without("scipy.stats"), "from scipy.stats import *\ndef f(x): return len(x)"),
        (Without("var"), "var = 3\nf = var.real"),
        (LOOPS, "def f(x): return f(x[1:]) + given(x)\nfor x in data:\n    print(f(x))"),
        (LOOPS, "def f(x, y): return [np.asarray(a) for a in (x, y)]"),
        (LOOPS, "for x in data: pass\ndef f(x): return x"),
        (LOOPS, "import scipy\nfor x in data: scipy.append(x)\ndef f(x): return scipy.sum(x)"),
    ],
)
def test_what_is_allowed(rule, code):
    assert not is_broken(rule, code)
