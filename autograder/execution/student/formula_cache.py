"""Remembering how a figure's formulas are set, from one figure to the next and across a fork."""

import functools
from collections.abc import Callable
from typing import Any

_MOST_REMEMBERED = 1000
_SETTINGS = ("font.", "mathtext.", "text.")

_remembered: dict[tuple[object, ...], Any] = {}


class RememberingParser:
    """Stands in for one renderer's `MathTextParser`."""

    def __init__(self, parser: Any) -> None:
        self._parser = parser

    def parse(self, formula: str, dpi: float, font: Any, **options: Any) -> Any:
        """As matplotlib's. A font is remembered by its file, since an open one cannot be forked."""
        from matplotlib import rcParams
        from matplotlib.font_manager import get_font

        settings = repr([rcParams[name] for name in _setting_names()])
        key = formula, dpi, font.copy(), settings, *options.items()
        if key in _remembered:
            return _with_fonts(_remembered[key], get_font)
        parsed = self._parser.parse(formula, dpi, font, **options)
        if len(_remembered) < _MOST_REMEMBERED and _has_only_usual_fonts(parsed):
            _remembered[key] = _with_fonts(parsed, lambda opened: opened.fname)
        return parsed


@functools.cache
def _setting_names() -> list[Any]:
    from matplotlib import rcParams

    return [name for name in rcParams if name.startswith(_SETTINGS)]


def _has_only_usual_fonts(parsed: Any) -> bool:
    """Another file may hold several faces, so that its name is not enough to open one again."""
    return all("DejaVu" in font.fname for font, *_ in getattr(parsed, "glyphs", ()))


def _with_fonts(parsed: Any, exchange: Callable[[Any], Any]) -> Any:
    if not hasattr(parsed, "glyphs"):  # Before matplotlib 3.11, it is a bitmap.
        return parsed
    return parsed._replace(glyphs=[(exchange(font), *rest) for font, *rest in parsed.glyphs])
