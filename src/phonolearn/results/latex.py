"""Tableaux as a LaTeX document, from which each `tabular` can be copied."""

from collections.abc import Iterator, Sequence

from phonolearn.errors import error
from phonolearn.results import wording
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
from phonolearn.results.result import Result, Run
from phonolearn.results.tableaux import derivations, inputs_of

_PREAMBLE = r"""% Compile with xelatex or lualatex.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage[table]{xcolor}
\usepackage{fontspec, pifont, longtable, arydshln, adjustbox}
\IfFontExistsTF{Charis SIL}{\setmainfont{Charis SIL}}{%
  \IfFontExistsTF{Charis}{\setmainfont{Charis}}{\setmainfont{DejaVu Serif}}}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1em}
\renewcommand{\arraystretch}{1.25}
% A heading needs room for what follows it.
\makeatletter
\newcommand{\room}{\par\if@nobreak\else\penalty-100
  \ifdim\dimexpr\pagegoal-\pagetotal<4cm\newpage\fi\fi}
\makeatother
\begin{document}
"""
CHARACTERS_IN_A_LINE = 80
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\textquotedbl{}",
        "-": r"-\kern0pt{}",  # two would make a dash
        "→": r"$\rightarrow$",
        "∅": r"$\emptyset$",
        "≫": r"$\gg$",
        "☞": r"\ding{43}",
    }
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)


def escape(text: str) -> str:
    """In braces, so that a leading [ or * is not taken for an argument."""
    return "{" + text.translate(_ESCAPES) + "}"


def latex(result: Result, run: Run, inputs: Sequence[str] = ()) -> str:
    if not (found := derivations(result, run, inputs)):
        raise error("no-tableaux", "This theory has no tableaux.")
    blocks: list[Block] = []
    if forced := wording.forced(result, run):
        legend = "In the tableaux, a solid line is forced, and the rest is this run's choice."
        blocks += (
            Heading("What the data force", 3),
            Items(forced[0]),
            Paragraph(f"{forced[1]} {legend}"),
        )
    if not inputs and len(found) < (count := len(inputs_of(result))):
        blocks.append(Paragraph(f"These are {len(found)} of {count:,} inputs."))
    for derivation in found:
        blocks += Heading(derivation.caption, 3), *derivation.tableaux
    return document(blocks)


def document(blocks: Sequence[Block]) -> str:
    """A figure is read from a PDF file of its name."""
    return "\n".join(
        [_PREAMBLE, *(line for x in blocks for line in _lines(x)), "\\end{document}\n"]
    )


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text, level):
            yield rf"\room\{'sub' * (level - 1)}section*{{{escape(text)}}}"
        case Paragraph(text, aside):
            yield (rf"{{\footnotesize {escape(text)}\par}}" if aside else escape(text)) + "\n"
        case Items(items):
            lines = [
                r"\begin{itemize}\setlength{\parskip}{0pt}",
                *(rf"\item {escape(x)}" for x in items),
            ]
            yield from [*lines, "\\end{itemize}\n"] if items else ()
        case Figure(_, name, _):
            size = r"max width=\linewidth, max totalheight=0.8\textheight"
            yield rf"\adjustbox{{{size}}}{{\includegraphics{{{name}.pdf}}}}" + "\n"
        case Table(header, rows):
            # With widths given, one run of LaTeX is enough to line the columns up.
            sizes = [max(map(len, column)) + 2 for column in zip(header, *rows, strict=True)]
            sizes = [min(size, CHARACTERS_IN_A_LINE // 2) for size in sizes]  # long text can wrap
            shares = (0.9 * size / max(sum(sizes), CHARACTERS_IN_A_LINE) for size in sizes)
            columns = (rf">{{\raggedright\arraybackslash}}p{{{x:.2f}\linewidth}}" for x in shares)
            yield rf"\begin{{longtable}}[l]{{{''.join(columns)}}}"
            yield " & ".join(map(escape, header)) + r" \\ \hline \endhead"
            yield from (" & ".join(map(escape, row)) + r" \\" for row in rows)
            yield "\\end{longtable}\n"
        case _:
            yield from _tabular(block)


def _tabular(tableau: PrintedTableau) -> Iterator[str]:
    weighted = tableau.rows[0].harmony is not None
    rules = "".join("c|" if column.settled else "c:" for column in tableau.columns)
    if weighted:
        rules += "|r|"
    yield r"\begin{adjustbox}{max width=\linewidth}"
    yield rf"\begin{{tabular}}{{|rl||{rules}}} \hline"
    turned = r"\rotatebox{90}" if len(tableau.columns) > MANY_COLUMNS else ""
    names = (turned + escape(column.name + (" " if turned else "")) for column in tableau.columns)
    heads = [rf"\multicolumn{{2}}{{|l||}}{escape(tableau.corner)}", *names]
    yield " & ".join(heads + (["$H$"] if weighted else [])) + r" \\"
    if weighted:
        yield " & ".join(["", "", *(f"${c.weight:.2f}$" for c in tableau.columns), r"\\"])
    yield r"\hline\hline"
    for row in tableau.rows:
        signs = (r"\ding{43}" if row.wins else "") + (r"\ding{51}" if row.heard else "")
        cells = [
            (r"\cellcolor{black!10}" if cell.shaded else "") + cell.marks for cell in row.cells
        ]
        cells += [f"${row.harmony:.2f}$"] if weighted else []
        yield " & ".join([signs, escape(row.candidate), *cells]) + r" \\ \hline"
    yield "\\end{tabular}\n\\end{adjustbox}"
    yield rf"\\[3pt]{{\footnotesize {tableau.omitted}}}" + "\n" if tableau.omitted else ""
