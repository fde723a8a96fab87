"""The packages that students must install, worked out from what their notebooks import."""

import functools
import importlib.metadata
import posixpath
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.notebooks.reading import parse_course_notebook
from autograder.notebooks.syntax import imported_modules
from autograder.publishing.material.lecture_cells import code_cells
from autograder.workspace.files import Files

# Every kit has these, so that what a student installs in the first week lasts the term.
BASE_PACKAGES = [
    "jupyterlab>=4.2",
    "ipywidgets>=8.1",
    "matplotlib>=3.8.4",
    "numpy>=2.0",
    "scipy>=1.13",
    "sympy>=1.12.1",
]
# This package holds the answers, so no kit may ask for it.
_NEVER_LISTED = {"mle-course"}


@dataclass(frozen=True)
class Requirements:
    added: list[str]  # lines for pip, beyond the base packages
    unknown: dict[str, str]  # modules that no installed package provides, and who imports each


def find_requirements(
    files: Files, listed: Sequence[str], key_imports: Sequence[str] = ()
) -> Requirements:
    """What these files of a kit and its key need. What the instructor `listed` always counts."""
    named = {_package_name(line) for line in [*BASE_PACKAGES, *listed]}
    importers = {module: path for path, module in _outside_imports(files)}
    of_the_key = set(key_imports) - _local_modules(files) - sys.stdlib_module_names
    imported: set[str] = set()
    unknown = {}
    for module in [*importers, *of_the_key]:
        if canonicalize_name(module) in named:
            continue
        if providers := _providers().get(module):
            imported.add(canonicalize_name(min(providers)))
        elif module in importers:
            unknown[module] = importers[module]
    return Requirements([*listed, *sorted(imported - named - _NEVER_LISTED)], unknown)


@functools.cache  # It reads the file list of every installed package.
def _providers() -> Mapping[str, list[str]]:
    return importlib.metadata.packages_distributions()


def _package_name(line: str) -> str:
    try:
        return canonicalize_name(Requirement(line).name)
    except InvalidRequirement:  # The line is an address, or one of pip's options.
        return line


def _local_modules(files: Files) -> set[str]:
    return {
        part.removesuffix(".py")
        for path in files
        if path.endswith(".py")
        for part in path.split("/")
    }


def _outside_imports(files: Files) -> Iterator[tuple[str, str]]:
    """Each file with each top-level module that it imports from neither Python nor the kit."""
    local = _local_modules(files)
    for path, content in files.items():
        for source in _sources(path, content):
            modules = {name for name in imported_modules(source) if "." not in name}
            for module in sorted(modules - local - sys.stdlib_module_names):
                yield path, module


def _sources(path: str, content: bytes) -> list[str]:
    extension = posixpath.splitext(path)[1]
    if extension == ".ipynb":
        return [cell.source for cell in code_cells(parse_course_notebook(path, content).cells)]
    return [content.decode("utf-8-sig", "replace")] if extension == ".py" else []
