"""The anchors of headings on the site, to which its own pages and the feedback link."""

import unicodedata


def fold(text: str) -> str:
    """The words of a text in lower case and without accents, with a space between each two."""
    letters = unicodedata.normalize("NFKD", text.lower())
    kept = (letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    return " ".join("".join(letter if letter.isalnum() else " " for letter in kept).split())


def slug(text: str) -> str:
    """A heading's anchor. JupyterLab's anchor for that heading has the same slug."""
    return fold(text).replace(" ", "-")
