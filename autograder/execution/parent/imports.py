"""Which modules the warm parent should have imported."""

import ast
import functools
import itertools
from collections.abc import Iterable, Sequence

from autograder.execution.confinement.readable import OWN_PACKAGES
from autograder.notebooks.cells import Cell, Template
from autograder.notebooks.syntax import attributes_in, imported_modules, magic_of, parse, walk
from autograder.workspace.files import Files

# These may be imported before the notebook comes to them. They are trusted, which matters since the
# warm parent is not confined, and importing one does not change how another behaves.
WELL_KNOWN = frozenset(
    """
    ipywidgets matplotlib matplotlib.pyplot numpy.polynomial pandas scipy scipy.integrate
    scipy.interpolate scipy.linalg scipy.optimize scipy.signal scipy.sparse scipy.spatial
    scipy.special scipy.stats sklearn sklearn.datasets sklearn.linear_model sklearn.metrics
    sklearn.model_selection sklearn.preprocessing statsmodels.api sympy
    """.split()  # noqa: SIM905
)
# Seaborn itself adds colour maps to Matplotlib, so only its slow imports are done ahead.
_UNDER_SEABORN = frozenset({"matplotlib.pyplot", "pandas", "scipy.stats"})
# Their submodules are attributes only once imported, and loading pyplot imports many of them.
_FILLED_BY_PYPLOT = frozenset({"matplotlib", "mpl_toolkits", "PIL"})
_LAZY_PACKAGES = frozenset({"scipy", "sklearn"})  # `import scipy` is enough for `scipy.stats`
_PANDAS_DRAWS = frozenset({"plot", "hist", "boxplot", "plotting"})


def imported_by(sources: Iterable[str]) -> set[str]:
    """The modules that these cells may import, apart from the grader's own."""
    modules = {module for source in sources for module in imported_modules(source)}
    return {module for module in modules if module.partition(".")[0] not in OWN_PACKAGES}


def sources_in(cells: Iterable[Cell], files: Files) -> list[str]:
    """The code of these cells, and of the modules among the files."""
    modules = [files[name].decode(errors="replace") for name in files if name.endswith(".py")]
    return [cell.source for cell in cells if cell.cell_type == "code"] + modules


def needed_by_all(templates: Sequence[Template], files: Files) -> set[str]:
    """What every notebook imports before its first answer, and well-known modules from below."""
    modules = set.intersection(*map(_opening_imports, templates)) if templates else set()
    if not asks_what_is_loaded(templates, files):
        released = [cell for template in templates for cell in template.released]
        modules |= safe_to_load(sources_in(released, files))
    local = {name.partition("/")[0].removesuffix(".py") for name in files}
    return {module for module in modules if module.partition(".")[0] not in local}


def _opening_imports(template: Template) -> set[str]:
    def is_given(cell: Cell) -> bool:
        return not (cell.is_answer and cell.cell_type == "code")

    return imported_by(sources_in(itertools.takewhile(is_given, template.released), {}))


def safe_to_load(sources: Sequence[str]) -> set[str]:
    """The well-known modules that these cells may import, or have a library import for them."""
    modules = imported_by(sources)
    if lazy := modules & {*_LAZY_PACKAGES, "pandas"}:
        attributes = {name for source in sources for name in attributes_in(source)}
        modules |= {f"{package}.{name}" for package in lazy for name in attributes}
        if "pandas" in lazy and attributes & _PANDAS_DRAWS:
            modules.add("matplotlib")
    if "seaborn" in modules:
        modules |= _UNDER_SEABORN
    return modules & WELL_KNOWN


def with_siblings(modules: set[str]) -> frozenset[str]:
    """These and the well-known modules of the same packages, so that a class has few such sets."""
    packages = {module.partition(".")[0] for module in modules}
    return frozenset(module for module in WELL_KNOWN if module.partition(".")[0] in packages)


def could_tell(sources: Sequence[str], files: Files, templates: Sequence[Template]) -> bool:
    """Whether this code might behave otherwise if libraries were imported ahead of it."""
    if "matplotlibrc" in files or any(map(_sets_environment, sources)):
        return True
    if not any(map(_names_a_filled_package, sources)):
        return False
    return not all("matplotlib.pyplot" in _opening_imports(each) for each in templates)


@functools.lru_cache(maxsize=1024)
def _sets_environment(source: str) -> bool:
    """Libraries read their settings from it as they are imported."""
    tree = parse(source) if "env" in source else None
    for node in walk(tree) if tree else ():
        match node:
            case ast.Subscript(owner, _, ast.Store()) | ast.Attribute(
                owner, "update" | "setdefault"
            ):
                if ast.unparse(owner).endswith("environ"):
                    return True
            case ast.Attribute(_, "putenv"):
                return True
        if (magic := magic_of(node)) and magic.name in ("%env", "%set_env"):
            return True
    return False


@functools.lru_cache(maxsize=1024)
def _names_a_filled_package(source: str) -> bool:
    tree = parse(source) if _FILLED_BY_PYPLOT & imported_modules(source) else None
    imports = [node for node in walk(tree) if isinstance(node, ast.Import)] if tree else []
    for alias in (alias for node in imports for alias in node.names):
        # `import a.b as c` gives a name to `b` alone.
        named = alias.name if alias.asname else alias.name.partition(".")[0]
        if named in _FILLED_BY_PYPLOT:
            return True
    return False


def asks_what_is_loaded(templates: Iterable[Template], files: Files) -> bool:
    """Whether a test may forbid a library, as by `"sklearn" not in sys.modules`."""
    cells = [cell for template in templates for cell in template.with_hidden_tests]
    return any("modules" in attributes_in(source) for source in sources_in(cells, files))
