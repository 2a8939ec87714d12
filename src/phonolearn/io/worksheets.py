"""Tableaux among calculations: telling constraints from harmonies, and candidates from weights."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from phonolearn.io.cells import is_number, violations
from phonolearn.io.column_names import is_named_as_constraint, is_worked, may_be_worked
from phonolearn.io.source import Source
from phonolearn.theories.contents import Contents

MANY_MARKS = 30  # more than this in one cell is more like a count of words
_PRIOR = re.compile(r"(?i)\s*(mu|sigma\W?2?)\W*")
_LABEL = re.compile(r"(?i)\s*(mu|sigma\W?2?|weights?|total|sum|ll|log.?likelihood)\W*")


def _are_marks(cells: Sequence[str], most: int = MANY_MARKS) -> bool:
    """Whether all are as violations usually are: whole, not negative, and few."""
    return all(violations(cell) in range(most + 1) for cell in set(cells))


def _is_harmony(cells: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether a column is a weighted sum of the others, with weights of 0 or more."""
    total, *marks = ([violations(cell) or 0 for cell in column] for column in (cells, *others))
    if not marks or max(total, default=0) <= 1:
        return False
    table = np.array(marks, float).T
    weights, _, rank, _ = np.linalg.lstsq(table, total)
    # A few rows fit by chance; but a true constraint is seldom violated by every candidate.
    telling = len(np.unique(table[table.any(axis=1)], axis=0)) > rank or min(total) > 0
    return bool(telling and weights.min() > -1e-9 and np.allclose(table @ weights, total))


def _is_plainly_constraint(names: Mapping[int, str], n: int, cells: Sequence[str]) -> bool:
    name, before = names[n], names.get(n - 1, "")
    in_alphabet = len(name) == len(before) == 1 and ord(name) == ord(before) + 1
    return in_alphabet or "*" in "".join(cells) or is_named_as_constraint(name)


def worked_columns(names: Mapping[int, str], cells: Mapping[int, Sequence[str]]) -> list[int]:
    """Those of some columns that are calculated. `cells` has the first cells of each.

    H and P may be constraints too, so where a name leaves it open the numbers decide.
    """
    ordinary = [n for n, name in names.items() if not (is_worked(name) or may_be_worked(name))]
    worked: list[int] = []
    for n, name in names.items():
        beyond = bool(worked and ordinary) and worked[-1] > ordinary[0]
        if _is_plainly_constraint(names, n, cells[n]):
            continue
        if may_be_worked(name):
            others = [cells[k] for k in ordinary]
            is_so = beyond or not _are_marks(cells[n]) or _is_harmony(cells[n], others)
        else:
            is_so = is_worked(name) or (beyond and (is_number(name) or not _are_marks(cells[n])))
        if is_so:
            worked.append(n)
    return worked


def doubtful_columns(
    names: Mapping[int, str], cells: Mapping[int, Sequence[str]], *, heard: bool
) -> Iterator[int]:
    """The constraints that may well be something else; with nothing `heard`, the frequency."""
    for n, name in names.items():
        most = MANY_MARKS if heard or n > min(names) else 2
        numbers = [cell.lstrip("-") for cell in set(cells[n]) if is_number(cell)]
        odd = may_be_worked(name) or not _are_marks(numbers, most)
        if odd and not _is_plainly_constraint(names, n, cells[n]):
            yield n


def is_labelled(cells: Sequence[str]) -> bool:
    """Whether a row begins like one of weights, priors or totals."""
    return bool(_LABEL.fullmatch(next(filter(None, cells), ""))) and any(map(is_number, cells))


def has_labels(source: Source) -> bool:
    """Whether it has a row or a block of weights, or of priors."""
    cells = (cell for row in source.grid or () for cell in row if cell[:1] in "sS")
    sigma = "sigma" in (source.text or " ".join(cells)).lower()
    return sigma or any(is_labelled(row.cells) for row in source.head)


def candidate_rows(
    rows: Iterable[tuple[int, list[str]]], roles: Mapping[str, int], width: int, contents: Contents
) -> Iterator[tuple[int, list[str]]]:
    """The rows of the tableaux alone, each without what stands beyond `width`."""

    def prior_labels(cells: list[str]) -> set[str]:
        """[mu] is a possible word, so a label needs more than its spelling."""
        input, overt = (cells[roles[role]].strip() for role in ("input", "overt"))
        found = {m[1][:2].lower() for m in map(_PRIOR.fullmatch, cells[:width]) if m}
        is_form = overt and not is_number(overt) and (input or not _LABEL.fullmatch(overt))
        return set() if is_form and len(found) < 2 else found

    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    labels = [prior_labels(cells) for _, cells in rows]
    has_priors, lines, begun = len(set().union(*labels)) == 2, [], False
    for n, (line, cells) in enumerate(rows):
        stripped, in_priors = [cell.strip() for cell in cells[:width]], has_priors and labels[n]
        if in_priors and begun:
            lines += [line for line, cells in rows[n:] if any(cells)]
            break
        input, overt = stripped[roles["input"]], stripped[roles["overt"]]
        formless = not any(stripped[column] for column in roles.values())
        if in_priors or formless or (is_labelled(stripped) and not (overt and (input or begun))):
            if any(stripped):
                lines.append(line)
            continue
        begun = True
        yield line, cells[:width]
    if lines:
        listed = ", ".join(map(str, lines[:10])) + (", ..." if len(lines) > 10 else "")
        message = f"These lines hold weights, priors or totals, and are not used: {listed}."
        remedy = "For priors, use --mu and --sigma, or a file of their own."
        contents.report("worked", message, remedy, lines[0], "warning")
