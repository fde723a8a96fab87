"""Which modules the warm parent should have imported."""

from collections.abc import Iterable, Sequence

from autograder.execution.confinement.readable import OWN_PACKAGES
from autograder.notebooks.cells import Template
from autograder.notebooks.syntax import attributes_in, imported_modules
from autograder.workspace.files import Files

# The warm parent is not confined, so a student's import is done there only if it is one of these.
WELL_KNOWN = frozenset(
    """
    ipywidgets matplotlib matplotlib.pyplot numpy.polynomial pandas scipy scipy.integrate
    scipy.interpolate scipy.linalg scipy.optimize scipy.signal scipy.sparse scipy.spatial
    scipy.special scipy.stats seaborn sklearn sklearn.datasets sklearn.linear_model sklearn.metrics
    sklearn.model_selection sklearn.preprocessing statsmodels.api sympy
    """.split()  # noqa: SIM905
)
_LAZY_PACKAGES = frozenset({"scipy", "sklearn"})  # `import scipy` is enough for `scipy.stats`
_PANDAS_DRAWS = frozenset({"plot", "hist", "boxplot", "plotting"})


def imported_by(sources: Iterable[str]) -> set[str]:
    """The modules that these cells may import, apart from the grader's own."""
    modules = {module for source in sources for module in imported_modules(source)}
    return {module for module in modules if module.partition(".")[0] not in OWN_PACKAGES}


def needed_by_all(templates: Iterable[Template], files: Files) -> set[str]:
    """What the released notebooks import, other than the `files` beside them."""
    cells = (cell for template in templates for cell in template.released)
    modules = imported_by(cell.source for cell in cells if cell.cell_type == "code")
    local = {name.partition("/")[0].removesuffix(".py") for name in files}
    return {module for module in modules if module.partition(".")[0] not in local}


def safe_to_load(sources: Sequence[str]) -> set[str]:
    """The well-known modules that these cells may import, or have a library import for them."""
    modules = imported_by(sources)
    if lazy := modules & {*_LAZY_PACKAGES, "pandas"}:
        attributes = {name for source in sources for name in attributes_in(source)}
        modules |= {f"{package}.{name}" for package in lazy for name in attributes}
        if "pandas" in lazy and attributes & _PANDAS_DRAWS:
            modules.add("matplotlib")
    return modules & WELL_KNOWN


def asks_what_is_loaded(source: str) -> bool:
    """As a test does that forbids a library by `"sklearn" not in sys.modules`."""
    return "modules" in attributes_in(source)
