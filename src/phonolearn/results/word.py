"""A document for Word, whose tableaux are tables that can be edited."""

import io
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Inches, Pt, RGBColor

from phonolearn.results.document import (
    MANY_COLUMNS,
    Block,
    Figure,
    Heading,
    Items,
    Paragraph,
    PrintedTableau,
    Table,
)
from phonolearn.results.panels import label, text_width

FONT, SIZE, SMALL = "Times New Roman", 11, 9  # it has the IPA on Windows and macOS
MARGIN, PAGE = 2.0, 17.0  # cm
PADDING, NARROWEST, SMALLEST = 14, 25, 6  # points: in a cell, of a column, of its letters
TIMES = 0.88  # its width, as a share of that of the font which `text_width` measures
_POINTS_IN_A_CM = 28.35


def document(blocks: Sequence[Block]) -> bytes:
    file = _blank()
    for block in blocks:
        match block:
            case Heading(text, level):
                file.add_heading(label(text), level)
            case Paragraph(text, aside):
                file.add_paragraph(_printable(text), "Caption" if aside else None)
            case Items(items):
                for item in items:
                    file.add_paragraph(_printable(item), "List Bullet")
            case Figure(picture, _, description):
                width = min(Inches(picture.get_size_inches()[0]), Cm(PAGE))
                shape = file.add_picture(io.BytesIO(picture.render("png")), width=width)
                shape._inline.docPr.set("descr", _printable(description))
            case Table(header, rows):
                for cell in _table(file, [header, *rows])[0]:
                    _set(cell, "tcBorders", bottom="single")
                file.tables[-1].rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
                file.add_paragraph()
            case _:
                _tableau(file, block)
    file.save(saved := io.BytesIO())
    return saved.getvalue()


def _printable(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text)


def _blank() -> Any:
    file = docx.Document()
    file.core_properties.author = file.core_properties.comments = ""
    section = file.sections[0]
    section.left_margin = section.right_margin = Cm(MARGIN)
    for name, size in {
        "Normal": SIZE,
        "Caption": SMALL,
        "Heading 1": 17,
        "Heading 2": 14,
        "Heading 3": SIZE,
    }.items():
        font = file.styles[name].font
        font.element.get_or_add_rPr()._remove_rFonts()  # or the theme's font would win
        font.name, font.size, font.color.rgb = FONT, Pt(size), RGBColor(0, 0, 0)
        font.bold = name.startswith("Heading")
    return file


def _fitted(texts: Sequence[str]) -> tuple[int, list[float]]:
    """The largest letters with which these cells fit across the page, and the cells' widths."""
    page = PAGE * _POINTS_IN_A_CM
    for size in range(SMALL + 1, SMALLEST - 1, -1):
        widths = [max(TIMES * text_width(text, size) + PADDING, NARROWEST) for text in texts]
        if sum(widths) <= page:
            return size, widths
    return SMALLEST, [width * page / sum(widths) for width in widths]


def _table(file: Any, rows: Sequence[Sequence[str]], *, upright: bool = False) -> list[list[Any]]:
    """Its cells. Columns are as wide as their text, unless the page is too narrow for that."""
    sized = [[rows[0][0], *[""] * len(rows[0])], *rows[1:]] if upright else rows
    longest = (max(column, key=len) for column in zip(*sized, strict=False))
    size, widths = _fitted([label(text) for text in longest])
    table = file.add_table(0, len(widths))
    table.autofit, cells = False, []
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for row in rows:
        cells.append([*table.add_row().cells])
        for cell, text in zip(cells[-1], row, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(_printable(text)).font.size = Pt(size)
            paragraph.paragraph_format.space_after = paragraph.paragraph_format.space_before = Pt(1)
    if upright:
        table.rows[0].height = Pt(max(map(text_width, map(label, rows[0][1:]))) + 16)
    return cells


def _set(cell: Any, name: str, **values: str) -> None:
    """Word wants a cell's borders first, then its shading, and then its direction."""
    element = OxmlElement(f"w:{name}")
    for key, value in values.items():
        if name == "tcBorders":
            element.append(OxmlElement(f"w:{key}", {qn("w:val"): value, qn("w:sz"): "6"}))
        else:
            element.set(qn(f"w:{key}"), value)
    cell._tc.get_or_add_tcPr().append(element)


def _tableau(file: Any, tableau: PrintedTableau) -> None:
    header = [tableau.corner, *(column.name for column in tableau.columns)]
    rows = [
        [("☞ " if x.wins else "") + x.candidate, *(cell.marks for cell in x.cells)]
        for x in tableau.rows
    ]
    lines = ["single", "double", *("single" if x.settled else "dashed" for x in tableau.columns)]
    upright = len(tableau.columns) > MANY_COLUMNS
    for n, cells in enumerate(_table(file, [header, *rows], upright=upright)):
        for k, cell in enumerate(cells):
            top, bottom = ("double" if n == ruled else "single" for ruled in (1, 0))
            _set(cell, "tcBorders", top=top, left=lines[k], bottom=bottom, right=lines[k + 1])
            if n and k and tableau.rows[n - 1].cells[k - 1].shaded:
                _set(cell, "shd", val="clear", fill="E4E4E4")
            if upright and k and not n:
                _set(cell, "textDirection", val="btLr")
            elif k:
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
            elif n and tableau.rows[0].wins and not tableau.rows[n - 1].wins:
                cell.paragraphs[0].paragraph_format.left_indent = Pt(SIZE)
            cell.paragraphs[0].paragraph_format.keep_with_next = n < len(rows)
    file.add_paragraph().paragraph_format.space_after = Pt(0)
