"""Tableaux as a LaTeX document, from which each `tabular` can be copied."""

from collections.abc import Iterator, Sequence

from phonolearn.data.problems import error
from phonolearn.results.result import Result, Run
from phonolearn.results.tableaux import PrintedTableau, derivations

_PREAMBLE = r"""% Compile with xelatex or lualatex.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage[table]{xcolor}
\usepackage{fontspec, pifont, arydshln, adjustbox}
\IfFontExistsTF{Charis}{\setmainfont{Charis}}{%
  \IfFontExistsTF{Charis SIL}{\setmainfont{Charis SIL}}{\setmainfont{DejaVu Serif}}}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1em}
\renewcommand{\arraystretch}{1.25}
\begin{document}
"""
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
    }
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)


def escape(text: str) -> str:
    """In braces, so that a leading [ or * is not taken for an argument."""
    return "{" + text.translate(_ESCAPES) + "}"


def latex(result: Result, run: Run, inputs: Sequence[str] = ()) -> str:
    if not (found := derivations(result, run, inputs)):
        raise error("no-tableaux", "This theory has no tableaux.")
    lines = [_PREAMBLE]
    if not inputs and len(found) < len(result.dataset.inputs):
        lines.append(f"These are {len(found)} of {len(result.dataset.inputs):,} inputs.\n")
    for derivation in found:
        lines.append(rf"\subsubsection*{{{escape(derivation.caption)}}}")
        for tableau in derivation.tableaux:
            lines += _tabular(tableau)
    return "\n".join([*lines, "\\end{document}\n"])


def _tabular(tableau: PrintedTableau) -> Iterator[str]:
    weighted = tableau.rows[0].harmony is not None
    rules = "".join("c|" if column.settled else "c:" for column in tableau.columns)
    yield r"\begin{adjustbox}{max width=\linewidth}"
    yield rf"\begin{{tabular}}{{|rl||{rules}{'|r|' * weighted}}} \hline"
    corner = escape(f"{tableau.step}: {tableau.input}" if tableau.step else tableau.input)
    heads = [rf"\multicolumn{{2}}{{|l||}}{corner}", *(escape(c.name) for c in tableau.columns)]
    yield " & ".join(heads + ["$H$"] * weighted) + r" \\"
    if weighted:
        yield " & ".join(["", "", *(f"${c.weight:.2f}$" for c in tableau.columns), r"\\"])
    yield r"\hline\hline"
    for row in tableau.rows:
        signs = r"\ding{43}" * row.wins + r"\ding{51}" * row.heard
        cells = [r"\cellcolor{black!10}" * cell.shaded + cell.marks for cell in row.cells]
        cells += [f"${row.harmony:.2f}$"] if weighted else []
        yield " & ".join([signs, escape(row.candidate), *cells]) + r" \\ \hline"
    yield "\\end{tabular}\n\\end{adjustbox}"
    yield rf"\\[3pt]{{\footnotesize {tableau.omitted}}}" + "\n" if tableau.omitted else ""
