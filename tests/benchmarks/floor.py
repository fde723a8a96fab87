"""The least that grading a class could cost, with one process for each submission.

`python floor.py CELLS SIZE` forks SIZE times, on every core, and each fork runs one notebook's
cells by bare `exec`, saving each figure once. It reads no notebook, confines nothing and stores
nothing. It is as warm as can be, since the key has run, and all has been imported, before any fork.
It prints the forks' seconds.
"""

import contextlib
import gc
import importlib
import io
import json
import os
import sys
import time
import traceback
from pathlib import Path


def save_figures():
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.show = save_figures
        for number in pyplot.get_fignums():
            pyplot.figure(number).savefig(io.BytesIO(), format="png")
            pyplot.close(number)


def run(cells, forgiven=()):
    namespace = {"__name__": "__main__"}
    for cell in cells:
        with contextlib.suppress(*forgiven):
            exec(cell, namespace)
        save_figures()


def start(work, *arguments):
    if child := os.fork():
        return child
    try:
        work(*arguments)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def finish(child):
    if os.waitpid(child, 0)[1]:
        raise SystemExit("A cell failed.")


def run_in_forks(notebooks, key):
    for cells in notebooks:
        finish(start(run, cells, () if cells is key else [Exception]))


def main():
    gc.disable()
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MPLBACKEND="agg")
    work, size = json.loads(Path(sys.argv[1]).read_bytes()), int(sys.argv[2])
    notebooks = work["notebooks"] or [work["key"]] * size
    with open(os.devnull, "w") as sys.stdout:  # noqa: PTH123
        for module in work["imports"]:
            importlib.import_module(module)
        run(work["key"])
        started, cores = time.perf_counter(), len(os.sched_getaffinity(0))
        shares = [notebooks[core:size:cores] for core in range(cores)]
        for worker in [start(run_in_forks, share, work["key"]) for share in shares]:
            finish(worker)
    print(time.perf_counter() - started, file=sys.__stdout__)


if __name__ == "__main__":
    main()
