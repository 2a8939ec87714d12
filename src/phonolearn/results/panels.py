"""A picture as a row of panels. Each measures its own text, so no layout engine is needed."""

import io
import zlib
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from phonolearn.data.files import write_files
from phonolearn.errors import Location, error

FONT, SIZE, SMALL = "DejaVu Sans", 9, 7.5  # matplotlib ships this font, and it has the IPA
INK, GREY, BLUE, ORANGE = "#1c2733", "#66717d", "#1f5f9e", "#c8570f"
TEXT: dict[str, Any] = {"family": FONT, "parse_math": False, "usetex": False}
LONGEST_LABEL, MOST_GROWTH = 200, 2
POINTS, DPI, MOST_PIXELS = 72, 300, 6_000
PADDING, TITLE, NOTE_LINE = 8, 20, 11
# With no date, equal results give equal files.
FORMATS: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Settings that have no keyword.
_RENDERING: dict[Any, Any] = {
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
    "svg.fonttype": "path",
    "svg.hashsalt": "phonolearn",
    "text.hinting": "no_hinting",  # hints make a long name wider than it was measured
}


class Panel(NamedTuple):
    """Axes of a fixed size, with room around them. All lengths are in points."""

    draw: Callable[[Axes], None]
    title: str
    width: float
    height: float
    left: float = 0
    right: float = 0
    above: float = 0
    below: float = 0
    notes: Sequence[str] = ()
    elastic: bool = False  # whether it grows beside a taller panel

    def grown_to(self, outer_height: float) -> Panel:
        scale = min(MOST_GROWTH, 1 + (outer_height - self.outer_height) / self.height)
        grown = self._replace(width=self.width * scale, height=self.height * scale)
        return grown if self.elastic else self

    @property
    def outer_width(self) -> float:
        lines = [text_width(self.title) * 1.3, *(text_width(note, SMALL) for note in self.notes)]
        return max(self.left + self.width + self.right, *lines) + 2 * PADDING

    @property
    def outer_height(self) -> float:
        notes = NOTE_LINE * (len(self.notes) + 0.5)
        return TITLE + self.above + self.height + self.below + notes + 2 * PADDING


class Picture(Figure):
    """A matplotlib figure that shows itself in Jupyter, and saves itself as journals want it."""

    @classmethod
    def of(cls, panels: Sequence[Panel]) -> Picture:
        height = max(panel.outer_height for panel in panels)
        panels = [panel.grown_to(height) for panel in panels]
        width = sum(panel.outer_width for panel in panels)
        picture = cls(figsize=(width / POINTS, height / POINTS), facecolor="white")
        picture.set_layout_engine("none")

        def write(x: float, y: float, text: str, **style: Any) -> None:
            picture.text(x / width, y / height, text, va="top", **TEXT, **style)

        x = float(PADDING)
        for panel in panels:
            write(x, height - PADDING, panel.title, size=SIZE + 1, weight="bold", color=INK)
            spare = panel.outer_width - 2 * PADDING - panel.left - panel.width - panel.right
            y = height - PADDING - TITLE - panel.above - panel.height
            corner = (x + panel.left + spare / 2) / width, y / height
            panel.draw(picture.add_axes((*corner, panel.width / width, panel.height / height)))
            for line, note in enumerate(panel.notes):
                write(x, y - panel.below - NOTE_LINE * (line + 0.5), note, size=SMALL, color=GREY)
            x += panel.outer_width
        return picture

    def render(self, format: str, *, dpi: float = DPI) -> bytes:
        """The bytes of a PNG, SVG or PDF file."""
        file, dpi = io.BytesIO(), min(dpi, MOST_PIXELS / max(self.get_size_inches()))
        with rc_context(_RENDERING):
            self.savefig(file, format=format, dpi=dpi, metadata=FORMATS[format])
        return file.getvalue()

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write a PNG, SVG or PDF file, as the name's ending says."""
        path = Path(path)
        if (format := path.suffix[1:].lower()) not in FORMATS:
            message, remedy = "This is not the name of a picture.", "End it in .png, .svg or .pdf."
            raise error("unknown-format", message, remedy, Location(str(path)))
        return write_files({path: self.render(format)}, overwrite=overwrite)[0]

    def _repr_png_(self) -> bytes:
        return self.render("png", dpi=110)


def label(text: str) -> str:
    """A user's text on one line. Past any real name's length, a checksum stands for its middle."""
    text = "".join(character if character.isprintable() else " " for character in text)
    if len(text) <= LONGEST_LABEL:
        return text
    end = LONGEST_LABEL // 4
    return f"{text[:end]}…{zlib.crc32(text.encode()):08x}…{text[-end:]}"


def text_width(text: str, size: float = SIZE) -> float:
    font = FontProperties(family=FONT, size=size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
