"""The grader's end of a moment in a notebook's run to which it can return."""

import socket
import struct
import sys
from dataclasses import dataclass

from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.execution.protocol.messages import Request

_CREDENTIALS = struct.Struct("iII")  # the sender's process, user and group
_WAKE_SECONDS = 10


@dataclass
class Checkpoint:
    """The requests that led to the moment, and a copy of the process if one could be made."""

    history: list[Request]
    copy: Channel | None = None

    def ask_for_copy(self, channel: Channel) -> None:
        """Give a process that has agreed to fork the channel on which its copy will serve."""
        if sys.platform == "linux":
            ours, theirs = socket.socketpair()
            # The kernel then says which process answers, so that the copy cannot name another.
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
            self.copy = Channel(ours)
            with theirs:
                socket.send_fds(channel.connection, [b"."], [theirs.fileno()])

    def wake(self) -> tuple[Channel, int] | None:
        """The copy's channel and process id, which the caller then owns. None if it is lost."""
        if self.copy is None:
            return None
        try:
            self.copy.connection.settimeout(_WAKE_SECONDS)
            self.copy.send(b"")
            # There is room for the credentials alone, so no descriptor can be slipped in.
            said, attached, *_ = self.copy.connection.recvmsg(1, socket.CMSG_LEN(_CREDENTIALS.size))
        except (ChannelBroken, OSError):
            said = b""
        if not said:
            self.discard()
            return None
        channel, self.copy = self.copy, None
        return channel, _CREDENTIALS.unpack(attached[0][2])[0]

    def discard(self) -> None:
        """Let the copy go. It exits when it finds its channel closed."""
        if self.copy:
            self.copy.connection.close()
            self.copy = None
