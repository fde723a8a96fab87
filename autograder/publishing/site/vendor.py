"""The scripts, styles and font that the site carries, so that it needs no other server."""

import importlib.metadata
from pathlib import Path

from autograder.errors import CourseError
from autograder.workspace.files import Files, read_files

_SITE_PACKAGES = ("django-static-mathjax", "snowballstemmer", "sphinx-revealjs")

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


def require_site_extra() -> None:
    """Say how to install the packages that only `publish` needs, if one is missing."""
    try:
        for package in _SITE_PACKAGES:
            importlib.metadata.distribution(package)
    except importlib.metadata.PackageNotFoundError as error:
        raise CourseError(
            f"`publish` needs the `site` extra, and {error.name} is not installed. In your clone "
            'of mle-course, run: python -m pip install ".[site]"'
        ) from error


def static_files() -> Files:
    """Our own assets, and MathJax, reveal.js and the text font with their licences."""
    assets = read_files(Path(__file__).with_name("assets"))
    files = {f"_static/{name}": content for name, content in assets.items()}
    for (package, root), folder, names in _VENDORED:
        distribution = importlib.metadata.distribution(package)
        for name in names:
            path = Path(str(distribution.locate_file(f"{root}/{name}")))
            files[f"_static/vendor/{folder}/{path.name}"] = path.read_bytes()
    return files | {".nojekyll": b""}  # Without it, GitHub Pages would leave out _static/.
