"""An IPython shell that gathers outputs as a Jupyter kernel would send them."""

import ast
import builtins
import contextlib
import functools
import inspect
import marshal
import mmap
import subprocess
import sys
import traceback
import types
import warnings
from typing import Any, NoReturn

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.execution.protocol.messages import (
    REWRITERS,
    CellReply,
    Origin,
    Raised,
    RunCell,
    Watch,
)
from autograder.execution.student.authors import CELL_FILE, Authors
from autograder.execution.student.cell_results import is_about_the_machine, stated_value
from autograder.execution.student.compiling import cell_file, may_be_a_magic
from autograder.execution.student.figures import USUAL_OPTIONS, UnseenFigures, tight_png
from autograder.execution.student.outputs import Outputs, Stream
from autograder.execution.student.tampering import equal_to_anything, origin_of
from autograder.execution.student.tolerance import ComparedValues
from autograder.patches import WithoutOutputHistory
from autograder.wording import encodable

_FRAMES_SHOWN = 12
_FILE_BACKENDS = ("agg", "pdf", "ps", "svg")


class _Publisher(DisplayPublisher):
    shell: "NotebookShell"

    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        bundle = {"data": data, "metadata": metadata or {}}
        display_id = (options.get("transient") or {}).get("display_id")
        if options.get("update"):
            self.shell.outputs.update(str(display_id), bundle)
        else:
            self.shell.outputs.add({"output_type": "display_data", **bundle}, display_id)

    def clear_output(self, wait: bool = False) -> None:
        if wait:
            self.shell.outputs.clear_on_next = True
        else:
            self.shell.outputs.clear()


class _ResultHook(DisplayHook):
    shell: "NotebookShell"

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.result_text = encodable(str(format_dict.get("text/plain", ""))[:200])
        bundle = {"data": format_dict, "metadata": md_dict or {}, "execution_count": None}
        self.shell.outputs.add({"output_type": "execute_result", **bundle})


class _Formatter(DisplayFormatter):
    parent: "NotebookShell"

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        figure = getattr(sys.modules.get("matplotlib.figure"), "Figure", ())
        if isinstance(obj, figure):
            printer = self.formatters["image/png"].type_printers.get(figure)
            if getattr(printer, "keywords", None) == USUAL_OPTIONS:
                if not self.parent.request.is_seen:
                    self.parent.unseen_figures.add(obj)
                    return {"text/plain": repr(obj)}, {}
                with contextlib.suppress(Exception):  # the usual way will report it
                    if picture := tight_png(obj):
                        return {"text/plain": repr(obj), "image/png": picture}, {}
        return super().format(obj, include, exclude)


class _Compiler(CachingCompiler):
    def __init__(self) -> None:
        super().__init__()
        self.ready: dict[str, list[types.CodeType]] = {}  # by the cell's file: its statements

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return cell_file(raw_code)

    def ast_parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> ast.AST:
        if filename in self.ready:
            return ast.Module([], [])
        return super().ast_parse(source, filename, symbol)


_USUAL_FLAGS = _Compiler().flags


class NotebookShell(WithoutOutputHistory, InteractiveShell):
    """Runs cells as Jupyter's kernel does, without the kernel's sockets and threads."""

    compile: _Compiler
    outputs: Outputs
    authors: Authors
    unseen_figures: UnseenFigures
    progress: mmap.mmap | None = None  # tells the grader, after a crash, which statement did it
    result_text: str | None = None
    # ipywidgets, tqdm and others look for a kernel to learn that they are in a notebook.
    kernel = types.SimpleNamespace(get_parent=lambda *_: {})

    # Plain attributes in place of traits, which are slow to set and are set for every cell.
    execution_count: Any = 1
    last_execution_succeeded: Any = True
    last_execution_result: Any = None

    request = RunCell("")
    _error: Raised | None = None
    _compared: ComparedValues | None = None
    _begun = 0
    _complained = _uses_asyncio = False

    def run(self, request: RunCell) -> CellReply:
        """Run one cell, and gather all that it showed."""
        self.request, self._error, self.result_text, self._begun = request, None, None, 0
        self._complained = False
        if not all(hasattr(stream, "flush") for stream in (sys.stdout, sys.stderr)):
            self.capture_streams()
        if request.test:
            return self._run_test(request.test)
        self._run_source()
        return CellReply(self.outputs.take(), self.result_text, self._error)

    def _run_source(self) -> Any:
        self.compile.ready.clear()
        if self.request.compiled and self._compiles_as_usual():
            self.compile.ready[cell_file(self.request.source)] = marshal.loads(
                self.request.compiled
            )
        result = self.run_cell(self.request.source, store_history=True)
        failure = result.error_before_exec or result.error_in_exec
        if failure is not None and self._error is None:  # such as an unknown magic
            self._report(failure)
        return result.result

    def _compiles_as_usual(self) -> bool:
        """Whether no earlier cell has changed how code is read, as `from __future__` does."""
        rewriters = self._compared or self.ast_transformers or self.input_transformers_post
        shows_last = self.ast_node_interactivity == "last_expr"
        return shows_last and not rewriters and self.compile.flags == _USUAL_FLAGS

    def _run_test(self, watch: Watch) -> CellReply:
        self.authors.given_files = watch.given_files
        # A student may have chosen to see every expression's value, or none.
        if (chosen := self.ast_node_interactivity) != "last_expr":
            self.ast_node_interactivity = "last_expr"
        self._compared = compared = ComparedValues(self.authors) if watch.classes else None
        last = self._run_source()
        self._compared = None
        if chosen != "last_expr":
            self.ast_node_interactivity = chosen
        outputs, complained = self.outputs.take(), self._complained
        value = None if last is None else stated_value(last, self.result_text or "")
        origins = {name: origin_of(name, self.user_ns, self.authors) for name in watch.names}
        rewriters = self.ast_transformers, self.input_transformers_post
        origins[REWRITERS] = Origin("library", str(sum(map(len, rewriters))))
        equal = ""
        if compared:
            equal = equal_to_anything(self.user_ns, self.authors) or compared.too_tolerant
        self.outputs.take()  # The search calls the student's code.
        return CellReply(outputs, self.result_text, self._error, value, complained, origins, equal)

    def capture_streams(self) -> None:
        """Send what is printed to the cell's outputs."""
        sys.stdout = Stream(functools.partial(self.outputs.write, "stdout"), "stdout", 1)
        sys.stderr = Stream(self._write_error, "stderr", 2)

    def _write_error(self, text: str) -> None:
        """Some tests report a failure only here. A warning or a student's message is not one."""
        self.outputs.write("stderr", text)
        if self.request.test and text.strip() and "warning" not in text.lower():
            self._complained |= self.authors.is_instructor_speaking(inspect.currentframe())

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """In a kernel every cell runs inside the event loop. Only users of asyncio can tell."""
        self._uses_asyncio |= "asyncio" in raw_cell
        outermost = not self._begun  # a magic such as %%capture runs a cell inside a cell
        if self._uses_asyncio and outermost:
            return True
        may_await = "await" in raw_cell or "async" in raw_cell
        return may_await and super().should_run_async(raw_cell, **options)

    def note_progress(self, statements: int) -> None:
        """Record how many statements of the cell have begun, where a crash cannot undo it."""
        if self.progress:
            self.progress[:] = statements.to_bytes(4)

    async def run_ast_nodes(
        self, nodelist: Any, cell_name: str, *others: Any, **options: Any
    ) -> Any:
        if cell_name not in self.compile.ready:
            return await super().run_ast_nodes(nodelist, cell_name, *others, **options)
        for code in self.compile.ready.pop(cell_name):
            if await self.run_code(code, options.get("result")):
                return True
        return False

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        self.unseen_figures.lay_out_reachable()
        self._begun += 1
        if self.request.given and code_obj.co_filename.startswith(CELL_FILE):
            self.authors.given_cells.add(code_obj.co_filename)
        if self.request.statements is not None and self._begun > self.request.statements:
            return False
        self.note_progress(self._begun)
        return bool(await super().run_code(code_obj, result, async_=async_))

    def transform_ast(self, node: ast.AST) -> Any:
        node = super().transform_ast(node)
        return self._compared.rewrite(node) if self._compared else node

    def transform_cell(self, raw_cell: str) -> str:
        """Spare plain Python the slow tokeniser."""
        is_ready = cell_file(raw_cell) in self.compile.ready
        if is_ready or (not self.input_transformers_post and _is_plain(raw_cell)):
            return raw_cell if raw_cell.endswith("\n") else raw_cell + "\n"
        return str(super().transform_cell(raw_cell))

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """A plain traceback: IPython's own takes longer than most notebooks do."""
        error = exc_tuple[1] if exc_tuple else sys.exception()
        earlier = self._error
        if error is not None:
            self._report(error)
        if sys._getframe(1).f_globals.get("__name__", "").startswith("ipywidgets"):
            self._error = earlier  # a widget keeps its function's errors to itself

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def _report(self, error: BaseException) -> None:
        frames = [(f.f_code, line) for f, line in traceback.walk_tb(error.__traceback__)]
        own = [(code, line) for code, line in frames if code.co_filename.startswith(CELL_FILE)]
        lines = []
        for code, line in own[-_FRAMES_SHOWN:]:
            source = traceback.FrameSummary(code.co_filename, line, code.co_name).line
            where = "the cell" if code.co_name == "<module>" else code.co_name
            lines.append(f"Line {line}, in {where}:\n    {source}")
        lines.append("".join(traceback.format_exception_only(error))[:2000].rstrip())
        name, message = encodable(type(error).__name__[:200]), _message(error)
        line_in_cell = own[0][1] if own else None
        is_machines = is_about_the_machine(error, self.authors.folder)
        self._error = self._error or Raised(name, message, line_in_cell or 0, is_machines)
        self.outputs.add(
            {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}
        )

    def system(self, cmd: str) -> None:
        """`!` lines. IPython's own way needs a terminal device."""
        self.user_ns["_exit_code"] = subprocess.call(self.var_expand(cmd, depth=1), shell=True)
        self.outputs.drain()

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        """There is no event loop to start."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """A backend that needs a screen gives way to the inline one."""
        if gui and gui.lower() in _FILE_BACKENDS:
            return super().enable_matplotlib(gui)
        is_set_up = "matplotlib_inline.backend_inline" in sys.modules
        if not is_set_up or "inline" not in sys.modules["matplotlib"].get_backend():
            super().enable_matplotlib("inline")
        return "inline", "inline"

    def init_virtualenv(self) -> None:
        pass

    def init_display_formatter(self) -> None:
        self.display_formatter = _Formatter(parent=self)


def _is_plain(source: str) -> bool:
    with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return not may_be_a_magic(ast.parse(source))
    return False


def _message(error: BaseException) -> str:
    try:
        return encodable(str(error)[:1000])
    except Exception:  # the student wrote its __str__
        return ""


def start_shell(output_limit: int) -> NotebookShell:
    """This process's one shell, which keeps `output_limit` bytes of each cell's output."""
    config = Config()
    config.HistoryManager.enabled = False
    # By these two, notebooks and libraries tell Jupyter from a terminal.
    config.IPKernelApp = Config()
    NotebookShell.__name__ = "ZMQInteractiveShell"
    shell = NotebookShell.instance(
        config=config,
        compiler_class=_Compiler,
        displayhook_class=_ResultHook,
        display_pub_class=_Publisher,
        colors="nocolor",
    )
    shell.outputs = Outputs(output_limit)
    shell.authors = Authors()
    shell.unseen_figures = UnseenFigures()
    shell.capture_streams()
    shell.run_line_magic("load_ext", "storemagic")  # as the kernel does, for `%store`
    builtins.get_ipython = shell.get_ipython  # type: ignore[attr-defined]
    return shell
