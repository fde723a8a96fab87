"""What messages, names and pages share in handling text."""


def count(number: int, noun: str) -> str:
    """A number with its noun, in the singular or the plural as it needs."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def encodable(text: str) -> str:
    """Without lone surrogates, which UTF-8 cannot carry."""
    return text.encode(errors="replace").decode()


def points(score: float | None) -> str:
    """A score as a message gives it."""
    return "none" if score is None else f"{score:g}"
