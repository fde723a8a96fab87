"""Starting the Python in which students' code will run."""

import os
import site
import subprocess
import sys
from pathlib import Path
from typing import IO, Any

from autograder.execution.confinement.readable import import_path

_PASSED_ON = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT", "COMSPEC")
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")


def start_python(
    module: str, *arguments: str, scratch: Path, errors: IO[bytes], **options: Any
) -> subprocess.Popen[bytes]:
    """Start `module.main()` with the grader's packages, and none of its environment."""
    path = [*import_path(), str(Path(__file__).resolve().parents[3])]
    home = str(scratch)
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    environment |= {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "IPYTHONDIR"), home)
    environment |= {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath]),
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "JOBLIB_MULTIPROCESSING": "0",  # its workers need named semaphores
        "MALLOC_ARENA_MAX": "2",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "NBGRADER_EXECUTION": "autograde",
        **options.pop("env", {}),
    }
    code = f"import sys; sys.path[:] = {path!r}; from {module} import main; main()"
    return subprocess.Popen(
        [sys.executable, "-c", code, *arguments],
        cwd=home,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        start_new_session=True,  # Ctrl-C is the grader's to handle
        **options,
    )
