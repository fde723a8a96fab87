"""Which modules the warm parent should have imported."""

from collections.abc import Iterable

from autograder.execution.readable import OWN_PACKAGES
from autograder.notebooks.syntax import imported_modules

# The warm parent is not confined, so a student's import is done there only if it is one of these.
WELL_KNOWN = frozenset(
    """
    ipywidgets matplotlib matplotlib.pyplot numpy.polynomial pandas scipy scipy.integrate
    scipy.interpolate scipy.linalg scipy.optimize scipy.signal scipy.sparse scipy.spatial
    scipy.special scipy.stats seaborn sklearn sklearn.datasets sklearn.linear_model sklearn.metrics
    sklearn.model_selection sklearn.preprocessing statsmodels.api sympy
    """.split()  # noqa: SIM905
)


def imported_by(sources: Iterable[str]) -> set[str]:
    """The modules that these cells may import, apart from the grader's own."""
    modules = {module for source in sources for module in imported_modules(source)}
    return {module for module in modules if module.partition(".")[0] not in OWN_PACKAGES}


def well_known(modules: set[str]) -> set[str]:
    """Those of a student's imports that are safe to do outside the confinement."""
    return modules & WELL_KNOWN
