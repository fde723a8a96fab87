"""The colour and style of what is drawn, by which a legend's entries are paired with the data."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .panel import Trace

FILLED = "filled"


def is_seen(artist: Any) -> bool:
    """Whether it is neither hidden nor wholly transparent."""
    return bool(artist.get_visible()) and not np.all(artist.get_alpha() == 0)


def has_markers(line: Any) -> bool:
    """Whether a Line2D marks its points."""
    return str(line.get_marker()).strip().lower() not in ("none", "")


def is_joined(line: Any) -> bool:
    """Whether a Line2D joins its points."""
    return bool(line.get_linestyle() != "None" and line.get_linewidth() > 0)


def _shape_name(path: Any) -> str:
    """The same text for a marker of `plot` and of `scatter`."""
    return str(zlib.crc32((np.round(path.vertices, 3) + 0.0).tobytes()))


def colours_of(artist: Any) -> Any:
    """The RGBA rows of a patch or a collection: of its faces or, if it is hollow, of its edges."""
    faces = np.reshape(artist.get_facecolor(), (-1, 4))
    return faces if faces[:, 3].any() else np.reshape(artist.get_edgecolor(), (-1, 4))


def look_of(artist: Any) -> tuple[str, str]:
    """The colour and the style of a line, a collection or a patch."""
    from matplotlib import collections, colors, lines, markers, patches

    if isinstance(artist, lines.Line2D):
        colour, style = artist.get_color(), ""
        if has_markers(artist):
            marker = markers.MarkerStyle(artist.get_marker())
            style = _shape_name(marker.get_path().transformed(marker.get_transform()))
        if is_joined(artist):
            style += str(artist.get_linestyle())
        elif str(artist.get_markerfacecolor()) != "none":
            colour = artist.get_markerfacecolor()
        return colors.to_hex(colour), style
    if not isinstance(artist, collections.Collection | patches.Patch):
        return "", ""
    colours = colours_of(artist)
    colour = colors.to_hex(colours[0]) if len(colours) else ""
    if isinstance(artist, collections.PathCollection) and artist.get_paths():
        return colour, _shape_name(artist.get_paths()[0])
    return colour, FILLED + (artist.get_hatch() or "")


def named(traces: Sequence[Trace], legends: Sequence[Any]) -> list[Trace]:
    """The traces, each named by the entries that look like it, or else that have its colour."""
    entries = []
    for legend in legends:
        handles = [handle for handle in legend.legend_handles if handle is not None]
        for handle, text in zip(handles, legend.get_texts(), strict=False):
            entries.append((look_of(handle), text.get_text()))
    drawn = {trace.look for trace in traces}
    found = []
    for trace in traces:
        alike = [text for look, text in entries if look == trace.look]
        loose = [text for look, text in entries if look[0] == trace.look[0] and look not in drawn]
        found.append(replace(trace, name=" ".join(dict.fromkeys(alike or loose))))
    return found
