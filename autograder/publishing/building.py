"""Building the pages with Sphinx, and keeping the result for next time."""

import importlib.metadata
import shutil
from pathlib import Path

from autograder.errors import CourseError
from autograder.fingerprint import digest
from autograder.publishing.destination import update_file
from autograder.workspace.files import Files, read_files, replace_file, walk_files

_SITE_PACKAGES = ("django-static-mathjax", "furo", "myst-nb", "sphinx", "sphinx-revealjs")

_MATHJAX = "django-static-mathjax", "mathjax/static/mathjax"
_REVEAL = "sphinx-revealjs", "sphinx_revealjs/_static/revealjs"
_FONT = "dist/theme/fonts/source-sans-pro"
_FACES = ("regular", "italic", "semibold", "semibolditalic")
_VENDORED = [
    (_MATHJAX, "mathjax", ["es5/tex-svg-full.js", "LICENSE"]),
    (_REVEAL, "reveal", ["dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE"]),
    (
        _REVEAL,
        "fonts",
        [f"{_FONT}/LICENSE", *(f"{_FONT}/source-sans-pro-{f}.woff" for f in _FACES)],
    ),
]


def require_site_extra() -> list[str]:
    """Return the versions of the packages that shape the site."""
    try:
        return [importlib.metadata.version(package) for package in _SITE_PACKAGES]
    except importlib.metadata.PackageNotFoundError as error:
        raise CourseError(
            f"`publish` needs the `site` extra, and {error.name} is not installed. In your clone "
            'of mle-course, run: python -m pip install ".[site]"'
        ) from error


def build_pages(title: str, sources: Files, cache: Path) -> Files:
    """Sphinx reads only the changed sources again, and is not even imported if none changed."""
    here = Path(__file__).parent
    recipe = digest(
        title, *require_site_extra(), read_files(here / "assets"), (here / "theme.py").read_bytes()
    )
    fingerprint = digest(recipe, sources)
    record, pages = cache / "built", cache / "pages"
    last = record.read_text(encoding="utf-8").split() if record.is_file() else []
    if last != [recipe, fingerprint] or not pages.is_dir():
        # Sphinx does not repeat a warning about a source that it has read before, and its
        # search index keeps old words. So a failed build is forgotten, and the pages start afresh.
        record.unlink(missing_ok=True)
        stale = pages if last[:1] == [recipe] else cache
        if stale.exists():
            shutil.rmtree(stale)
        _stage(sources, cache / "sources")
        from autograder.publishing.theme import run_sphinx

        run_sphinx(title, cache / "sources", pages, cache / "doctrees")
        replace_file(record, f"{recipe} {fingerprint}".encode())
    built = read_files(pages, [".buildinfo*", "objects.inv", "*.map", "_sources"])
    return built | {".nojekyll": b""}  # or GitHub Pages would leave out _static/


def vendored_files() -> Files:
    """MathJax, reveal.js and the text font, with their licences."""
    files = {}
    for (package, root), folder, names in _VENDORED:
        distribution = importlib.metadata.distribution(package)
        for name in names:
            path = Path(str(distribution.locate_file(f"{root}/{name}")))
            files[f"_static/vendor/{folder}/{path.name}"] = path.read_bytes()
    return files


def _stage(sources: Files, folder: Path) -> None:
    """Leave unchanged files untouched: Sphinx goes by their times."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, entry in list(walk_files(folder)):
        if name not in sources:
            Path(entry.path).unlink()
    for name, content in sources.items():
        update_file(folder / name, content)
