"""The least that grading a class could cost, with one process for each submission.

`python floor.py CELLS SIZE` forks SIZE times, on every core, and each fork runs the cells by bare
`exec`, saving each figure once. It reads no notebook, confines nothing and stores nothing. It is
as warm as can be, since the cells have run once before any fork. It prints the forks' seconds.
"""

import gc
import io
import json
import os
import sys
import time
import traceback
from pathlib import Path


def run(cells):
    namespace = {"__name__": "__main__"}
    for cell in cells:
        exec(cell, namespace)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in pyplot.get_fignums():
                pyplot.figure(number).savefig(io.BytesIO(), format="png")
                pyplot.close(number)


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


def run_in_forks(cells, times):
    for _ in range(times):
        finish(start(run, cells))


def main():
    gc.disable()
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MPLBACKEND="agg")
    cells, size = json.loads(Path(sys.argv[1]).read_bytes()), int(sys.argv[2])
    with open(os.devnull, "w") as sys.stdout:  # noqa: PTH123
        run(cells)
        started, cores = time.perf_counter(), len(os.sched_getaffinity(0))
        shares = [len(range(core, size, cores)) for core in range(cores)]
        for worker in [start(run_in_forks, cells, share) for share in shares]:
            finish(worker)
    print(time.perf_counter() - started, file=sys.__stdout__)


if __name__ == "__main__":
    main()
