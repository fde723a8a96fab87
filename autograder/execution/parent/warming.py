"""Doing once, in the warm parent, what every student's process would otherwise do again."""

import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Iterable

from autograder.checks.selfcheck.kinds import Expression, Plot
from autograder.checks.selfcheck.questions.calls import Input, Probe
from autograder.execution.protocol.messages import RunCell, TryAnswer, Watch
from autograder.execution.student import serving
from autograder.execution.student.compiling import with_code
from autograder.execution.student.formula_cache import RememberingParser
from autograder.execution.student.shell import NotebookShell
from autograder.patches import copy_new_ticks, wrap_formula_parsers

# Python specialises a function once it has run eight times, by writing to its code. In a child,
# that would take time and copy the code's page. Only what is quick is worth repeating.
_REPEATS = {"numpy": 10}

# Their labels are formulas, which are slow to parse and are then remembered.
_LOG_AXES = """
plt.loglog([1e-12, 1e9], [1, 9])
plt.xticks([10.0**power for power in range(-12, 10)]); plt.show()
"""

# Code that fills the caches and lazy imports of each library, keyed by the modules that it needs.
_REHEARSALS: dict[str, list[RunCell | TryAnswer]] = {
    "numpy": [
        RunCell("import numpy as np\ndef f(x):\n    return np.linalg.solve(np.eye(2), x).mean()"),
        RunCell("print(np.ones(2), np.unique([1.0]), np.median([1.0]))\nnp.float64(1)"),
        RunCell("np.testing.assert_allclose(np.random.default_rng(0).normal(size=2), 9)"),
        RunCell("assert np.isclose(np.ones(2).var(), 0) and np.allclose(np.ones(2).std(), 0)"),
        RunCell("np.testing.assert_allclose(np.linalg.lstsq(np.eye(2), np.ones(2))[0], 1)"),
        RunCell("np.polynomial.Polynomial([1, 2])(np.polyfit([0, 1], [0, 1], 1))"),
        RunCell("f(np.ones(2))", test=Watch(["np.ones"])),
        TryAnswer(Probe("f").pickled, [Input("np.ones(2)")]),
    ],
    "matplotlib.pyplot": [
        RunCell(
            "%matplotlib inline\nimport matplotlib.pyplot as plt\n"
            "plt.hist([0, 1, 1]); plt.scatter([0], [1]); plt.plot([0, 1], label=r'$\\hat x^2$')\n"
            "plt.xlabel('x'); plt.title('y'); plt.legend(); plt.show()"
        ),
        RunCell(_LOG_AXES),
        RunCell("def g(x):\n    plt.subplots()[1].plot(x, label='a'); plt.legend()"),
        TryAnswer(Probe("g", Plot()).pickled, [Input("[0, 1]")] * 2),
    ],
    "sympy": [
        RunCell(
            "import sympy\na, b = sympy.symbols('a b', positive=True)\n"
            "e = sympy.solve(sympy.diff(b * sympy.log(a) - a, a), a)[0]\n"
            "e = sympy.simplify(e / (a + 1))\ne"
        ),
        TryAnswer(Probe("e", Expression(["a", "b"])).pickled, [Input("1.5, 2")]),
        RunCell("m = sympy.MatrixSymbol('m', 2, 1)\ne = (m.T * m).diff(m)"),
    ],
    "pandas": [
        RunCell(
            "import io, pandas as pd\nt = pd.read_csv(io.StringIO('g,x\\na,1.5\\nb,2\\na,3'))\n"
            "print(t.describe(), t.g.value_counts())\npd.testing.assert_frame_equal(t, t)\n"
            "t[t.x > 1].merge(t.groupby('g').x.mean().reset_index(), on='g').sort_values('g')"
        )
    ],
    "pandas matplotlib.pyplot": [
        RunCell("import pandas as pd\npd.DataFrame({'x': [0, 1]}).plot();")
    ],
    "scipy.stats": [
        RunCell(
            "from scipy import stats\nstats.norm.ppf(0.9), stats.binom(2, 0.5).pmf(1)\n"
            "stats.ttest_ind([0.0, 1.0], [1.0, 3.0])"
        )
    ],
}


class Warmer:
    """Imports libraries and exercises each of them once."""

    def __init__(self, shell: NotebookShell, font_cache: str) -> None:
        self._shell = shell
        self._font_cache = font_cache
        self._rehearsed: set[str] = set()

    def load(self, modules: Iterable[str]) -> None:
        """Warm these modules, and leave the shell as if no cell had run."""
        os.environ["MPLCONFIGDIR"] = self._font_cache
        for module in modules:
            with contextlib.suppress(Exception):  # the notebook will meet the same error itself
                importlib.import_module(module)
        if "matplotlib" in sys.modules and "matplotlib.pyplot" not in self._rehearsed:
            importlib.import_module("matplotlib.pyplot")
            copy_new_ticks()
            wrap_formula_parsers(RememberingParser)
        for needs in _REHEARSALS:
            if needs not in self._rehearsed and all(name in sys.modules for name in needs.split()):
                self._rehearse(needs)
        del os.environ["MPLCONFIGDIR"]
        self._shell.run_cell("pass")  # The inline backend then forgets the rehearsed figures.
        self._shell.reset(new_session=True)
        self._shell.outputs.take()
        serving.fix_randomness()
        gc.collect()
        gc.freeze()  # a collection in a child would touch, and so copy, every page

    def _rehearse(self, needs: str) -> None:
        self._rehearsed.add(needs)
        for request in _REHEARSALS[needs] * _REPEATS.get(needs, 1):
            serving.answer(
                self._shell, with_code(request) if isinstance(request, RunCell) else request
            )
