"""Switching off lines that work only on Colab or with a network."""

import ast
from itertools import pairwise

from msgspec.structs import replace

from autograder.notebooks.cells import Cell
from autograder.notebooks.syntax import (
    BARE_COMMANDS,
    Magic,
    imported_modules,
    lines_spanned,
    magic_of,
    parse,
)
from autograder.repair.log import listing
from autograder.repair.statements import Statement, statements
from autograder.repair.working_copy import WorkingCopy

_NOTE = "Lines that need Colab, a screen or the network were switched off."
_INSTALLERS = {"pip", "pip3", "conda", "mamba", "apt", "apt-get"}
_DOWNLOADERS = {"wget", "curl", "gdown"}
_SCREENS = ("widget", "notebook", "ipympl", "qt", "tk")
_SHELL_CELLS = ("%%bash", "%%sh")
# Code with none of these words has nothing to switch off, and is spared the parser.
_HINTS = ("install", "colab", "/content", "clone", "%tensorflow", "%matplotlib", *_DOWNLOADERS)


def switch_off_online_lines(working_copy: WorkingCopy) -> None:
    """Turn such lines into comments in all the code that the student wrote, and note it."""
    code = "\n".join(cell.source for cell in working_copy.student_code())
    if not any(hint in code for hint in _HINTS):
        return
    colab_names: set[str] = set()
    for slot, gap in enumerate(working_copy.gaps):
        gap[:] = [_switch_off(working_copy, cell, colab_names) for cell in gap]
        if slot < len(working_copy.cells) and not working_copy.is_untouched(slot):
            working_copy.cells[slot] = _switch_off(
                working_copy, working_copy.cells[slot], colab_names
            )


def without_online_commands(source: str) -> str:
    """The cell with its magics and `!` lines that cannot work here turned into comments."""
    tree = parse(source) if any(hint in source for hint in _HINTS) else None
    if tree is None:
        return source
    lines = source.split("\n")
    for node in ast.walk(tree):
        if not isinstance(node, ast.Expr):
            continue
        span, magic = lines_spanned(node), magic_of(node)
        typed = "".join(lines[span.start : span.start + 1]).strip()
        if magic and magic.name in _SHELL_CELLS:
            _disable_in_script(lines, span)
        elif magic and typed.startswith(("%", "!", *BARE_COMMANDS)):
            if _is_online_magic(magic):
                _disable(lines, span)
        elif typed.startswith("cd /content"):  # To Python, this is a division.
            _disable(lines, span)
    return "\n".join(lines)


def _is_online_magic(magic: Magic) -> bool:
    if magic.name == "%matplotlib":
        return magic.argument.strip().startswith(_SCREENS)
    if magic.name == "%load_ext":
        return magic.argument.strip().startswith("google.colab")
    if magic.name == "%tensorflow_version":
        return True
    return _is_online_command(f"{magic.name.lstrip('%!')} {magic.argument}")


def _is_online_command(command: str) -> bool:
    """Whether a shell command installs or downloads something, or enters Colab's folder."""
    words = [word.strip("'\"") for word in command.split() if not word.startswith("-")]
    match words:
        case ["git", "clone", *_]:
            return True
        case ["cd", folder, *_] if folder.split("/")[:2] == ["", "content"]:
            return True
        case [program, *_] if program in _DOWNLOADERS:
            return True
        case ["echo" | "time" | "timeit", *_]:
            return False
    return any(first in _INSTALLERS and second == "install" for first, second in pairwise(words))


def _disable_in_script(lines: list[str], span: range) -> None:
    continued = False
    for number in span[1:]:
        if continued or _is_online_command(lines[number]):
            continued = lines[number].endswith("\\")
            lines[number] = f": # {lines[number]}"  # `:` is the shell's `pass`


def _switch_off(working_copy: WorkingCopy, cell: Cell, colab_names: set[str]) -> Cell:
    if cell.cell_type != "code":
        return cell
    source = without_online_commands(cell.source)
    if source != cell.source:
        working_copy.log.repair(_NOTE)
    lines = source.split("\n")
    # Only top-level lines: inside `try` or `if`, the student has provided for their failing.
    for statement in statements(source):
        if _needs_colab(statement, colab_names):
            _disable(lines, statement.lines)
            working_copy.log.repair(_NOTE)
            if statement.kind == "import":
                colab_names |= statement.binds
            elif statement.binds:
                names = listing(sorted(statement.binds))
                working_copy.log.guess(
                    f"The code gets {names} from Colab, which grading cannot reach."
                )
        else:
            colab_names -= statement.binds
    return replace(cell, source="\n".join(lines))


def _needs_colab(statement: Statement, colab_names: set[str]) -> bool:
    if statement.kind == "import":
        return "google.colab" in imported_modules(statement.text)
    tree = parse(statement.text) if statement.kind == "other" else None
    if tree is None or any(hasattr(node, "body") for node in tree.body):
        return False
    return bool(statement.uses & colab_names) or any(map(_is_online_call, tree.body))


def _is_online_call(node: ast.stmt) -> bool:
    """The Python spellings of the same commands, such as `os.system("pip install numpy")`."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner) | ast.Call(ast.Name(owner)), method))):
            constants = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
            arguments = " ".join(value for value in constants if isinstance(value, str))
            if (owner, method) == ("os", "chdir"):
                return _is_online_command(f"cd {arguments}")
            if owner in ("os", "subprocess", "get_ipython"):
                return "install" in arguments.split() and _is_online_command(arguments)
            return (owner, method) == ("drive", "mount")
    return False


def _disable(lines: list[str], span: range) -> None:
    """Turn lines into comments. `pass` keeps an indented block from being empty."""
    first = lines[span.start]
    indent = first.removesuffix(first.lstrip())
    for number in span:
        lines[number] = f"{indent}# {lines[number].removeprefix(indent)}"
    if indent:
        lines[span.start] = f"{indent}pass  {lines[span.start].lstrip()}"
