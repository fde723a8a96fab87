"""Messages of bounded size over a socket."""

import socket
import struct
from collections.abc import Callable

_LENGTH = struct.Struct("!I")


class ChannelBroken(Exception):
    """The other end closed the channel, or sent what is no message."""


class Channel:
    """With a timeout on the socket, `waiting` is called while stalled, and may raise to give up."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._received = bytearray()

    def send(self, message: bytes, waiting: Callable[[], None] = lambda: None) -> None:
        """Send one whole message."""
        left = memoryview(_LENGTH.pack(len(message)) + message)
        while left:
            try:
                left = left[self.connection.send(left) :]
            except TimeoutError:
                pass
            except OSError as error:
                raise ChannelBroken from error
            if left:
                waiting()

    def receive(self, limit: float, waiting: Callable[[], None] = lambda: None) -> bytes:
        """Wait for the next message. One longer than `limit` bytes breaks the channel."""
        self._fill(_LENGTH.size, waiting)
        (length,) = _LENGTH.unpack_from(self._received)
        if length > limit:
            raise ChannelBroken
        end = _LENGTH.size + length
        self._fill(end, waiting)
        message = bytes(self._received[_LENGTH.size : end])
        del self._received[:end]
        return message

    def _fill(self, size: int, waiting: Callable[[], None]) -> None:
        while len(self._received) < size:
            try:
                if not (chunk := self.connection.recv(65536)):
                    raise ChannelBroken
                self._received += chunk
            except TimeoutError:
                pass
            except OSError as error:
                raise ChannelBroken from error
            if len(self._received) < size:
                waiting()
