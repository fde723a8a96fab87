"""The warm parent: it imports the libraries once, and forks a confined process on request.

Its children inherit its memory, so it is never sent a solution, a test or a student's work.
"""

import contextlib
import gc
import os
import socket
import sys
from pathlib import Path

import msgspec

from autograder.execution.confinement.scratch import Scratch
from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.execution.protocol.orders import Setup


def main() -> None:
    """Obey the grader on the socket whose descriptor is the first argument."""
    gc.disable()  # imports make little garbage, and collecting it slows them by a third
    control = Channel(socket.socket(fileno=int(sys.argv[1])))
    setup = msgspec.msgpack.decode(control.receive(float("inf")), type=Setup)
    first_parent = os.getpid()
    try:
        with contextlib.suppress(ChannelBroken):  # the grader has finished, or was killed
            from autograder.execution.parent.forking import Forker  # now that nothing collects

            Forker(control, setup).obey()
    finally:
        if os.getpid() == first_parent:
            with contextlib.suppress(ChildProcessError):
                while True:  # The branches find their channels closed too.
                    os.wait()
            Scratch(Path(setup.scratch)).remove()
    os._exit(0)
