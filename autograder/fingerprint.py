"""Fingerprints, by which the project tells that something has changed."""

import hashlib
from collections.abc import Mapping


def digest(*parts: str | bytes | Mapping[str, bytes]) -> str:
    """A fingerprint that changes when any part does."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, Mapping):
            part = digest(*(piece for item in sorted(part.items()) for piece in item))
        content = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(b"%d:" % len(content))
        hasher.update(content)
    return hasher.hexdigest()[:32]


def same_everywhere(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files with one kind of line ending, since git may change those of text on checkout."""
    return {name: content.replace(b"\r\n", b"\n") for name, content in files.items()}
