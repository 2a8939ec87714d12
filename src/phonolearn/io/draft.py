"""A dataset on its way into another format: what every writer needs."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

from phonolearn.data.text import bracketed
from phonolearn.errors import Problem, error
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import Morpheme, WithLexicon, without_lexicon
from phonolearn.theories.tableaux import Tableaux


def figure(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return str(int(value)) if value == int(value) else repr(float(value))


def spellings(morpheme: Morpheme) -> Iterator[tuple[tuple[int, ...], str]]:
    """Each setting of a morpheme's features, with the underlying form that it gives."""
    for values in product(*(range(len(slot)) for slot in morpheme.features)):
        yield values, morpheme.underlying(values)


class Draft:
    def __init__(self, dataset: Dataset, path: Path) -> None:
        self.dataset, self.path = dataset, path
        self.files: dict[Path, str | bytes] = {}
        self.problems: list[Problem] = []
        theory = dataset.theory
        self.lexicon = theory if isinstance(theory, WithLexicon) else None
        self.tableaux: Tableaux | None = None
        if isinstance(bare := without_lexicon(theory), Tableaux):
            self.tableaux = bare
        elif not self.lexicon:
            self.tableaux = Tableaux.of(theory, dataset.inputs)

    def beside(self, role: str, suffix: str = "") -> Path:
        return self.path.with_name(f"{self.path.stem}_{role}{suffix or self.path.suffix}")

    def warn(self, message: str, remedy: str = "") -> None:
        self.problems.append(Problem("not-held", message, remedy, severity="warning"))

    def leave_out(self, target: str, *held: str) -> None:
        """Warn of each extra that the dataset has and that is not `held`."""
        dataset = self.dataset
        present = {
            "fixed rankings": dataset.fixed,
            "initial values": len(set(dataset.initial.values())) > 1,
            "priors": dataset.priors,
            "classes": any(word.item_class for word in dataset.observations),
            "foils": any(word.foil for word in dataset.observations),
        }
        if lost := [what for what, found in present.items() if found and what not in held]:
            self.warn(f"Left out, since {target} cannot hold them: {', '.join(lost)}.")

    def need_tableaux(self, target: str, *, lexicon: bool = False) -> Tableaux:
        if self.tableaux is None or (self.lexicon and not lexicon):
            message = f"{target} cannot hold {self.dataset.theory.title}, only listed tableaux."
            raise error("not-held", message, "--to table writes the words.")
        return self.tableaux

    def need_whole_violations(self, target: str, tableaux: Tableaux, least: int, most: int) -> None:
        marks = tableaux.violations
        rows, columns = ((marks % 1 != 0) | (marks < least) | (marks > most)).nonzero()
        if rows.size:
            message = (
                f"{target} holds only whole violations from {least:,} to {most:,}, and "
                f"{bracketed(tableaux.overt[rows[0]])} has {figure(marks[rows[0], columns[0]])} "
                f"for '{tableaux.constraints[columns[0]]}'."
            )
            remedy = "Rescale or shift that constraint's violations; no OT winner will change."
            raise error("not-held", message, remedy, tableaux.where(rows[0]))
