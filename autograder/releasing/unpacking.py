"""Looking inside whatever the standard library can open: zip, tar, gzip, bzip2 and xz."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO

from autograder.errors import Unreadable
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE

_MOST_MEGABYTES = 1000  # unpacked from one file, with the archives inside it
_MOST_LAYERS = 8

_Stream = IO[bytes] | io.BufferedIOBase
# A file is known by its first bytes, since .docx, .npz and .whl are zips too.
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], _Stream]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\0|\]\0\0..\xff{8}": lzma.open,
}


def unpacked(files: Files) -> Iterator[tuple[str, bytes | Unreadable]]:
    """Each file and all that is in it. For one that cannot be opened, the cause."""
    for name, content in files.items():
        try:
            yield from _Unpacker().unpack(name, content, layers=0)
        except Unreadable as cause:
            yield name, cause
        except Exception:  # a damaged archive fails in a dozen unrelated ways
            yield name, Unreadable("is a damaged or locked archive")


class _Unpacker:
    def __init__(self) -> None:
        self._room = _MOST_MEGABYTES * MEGABYTE

    def unpack(self, name: str, content: bytes, layers: int) -> Iterator[tuple[str, bytes]]:
        if layers > _MOST_LAYERS:
            raise Unreadable(f"is packed more than {_MOST_LAYERS} times over")
        for inner, stream in _members(name, content):
            member = stream.read(self._room + 1)
            self._room -= len(member)
            if self._room < 0:
                raise Unreadable(f"unpacks to more than {_MOST_MEGABYTES} MB")
            yield from self.unpack(inner, member, layers + 1)
        # A tar file's own bytes would repeat the findings in its members. Its name still counts.
        yield name, b"" if _is_tar(content) else content


def _members(name: str, content: bytes) -> Iterator[tuple[str, _Stream]]:
    packed = io.BytesIO(content)
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(packed) as archive:
            for info in archive.infolist():
                if not info.is_dir():
                    yield f"{name}/{info.filename}", archive.open(info)
    elif _is_tar(content):
        with tarfile.open(fileobj=packed, mode="r:") as tar:
            for entry in tar:
                if entry.isfile() and (stream := tar.extractfile(entry)):
                    yield f"{name}/{entry.name}", stream
    else:
        for signature, decompress in _COMPRESSIONS.items():
            if re.match(signature, content, re.DOTALL):
                yield f"{name}/{PurePosixPath(name).stem}", decompress(packed)


def _is_tar(content: bytes) -> bool:
    return content[257:262] == b"ustar"
