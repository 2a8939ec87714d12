"""Winner-loser pairs (Prince 2002): the rows of a comparative tableau."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from operator import sub
from typing import Any, NamedTuple

import numpy as np

from phonolearn.analysis.solver import Solver
from phonolearn.data.bits import members
from phonolearn.data.text import bracketed, slashed
from phonolearn.inference.candidates import CandidateSet, State, Tableau
from phonolearn.inference.demotion import Erc
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.phonology.forms import ABSENT

_THEN, _PROSODY = " → ", re.compile("[.()]")  # a step passes on no syllables or feet


class Competitor(NamedTuple):
    name: str  # with any hidden structure
    overt: str  # "" if a further step follows
    marks: tuple[float, ...]


class Pair(NamedTuple):
    word: str  # the input in the data
    input: str  # of this step, between slashes
    stratum: int
    winner: Competitor
    loser: Competitor
    erc: Erc

    @property
    def effort(self) -> tuple[float, ...]:
        """The least is the easiest to read: a short word, and a rival that differs little."""
        apart = sum(map(abs, map(sub, self.winner.marks, self.loser.marks, strict=True)))
        return (self.erc[0] | self.erc[1]).bit_count(), len(self.input), apart

    @property
    def glossed(self) -> bool:
        return self.word.strip("/") != self.input.strip("/")

    @property
    def hidden(self) -> bool:
        """Whether it rests on a choice of hidden structure."""
        return self.glossed or self.winner.name != self.winner.overt

    @property
    def preference(self) -> str:
        return f"{bracketed(self.winner.name)} to {bracketed(self.loser.name)}"

    def to_json(self, names: Sequence[str]) -> dict[str, Any]:
        for_winner, for_loser = ([names[k] for k in members(side)] for side in self.erc)
        forms = {"input": self.input, "winner": self.winner.name, "loser": self.loser.name}
        return {"word": self.word, **forms, "W": for_winner, "L": for_loser}


def with_underlying(form: str, candidates: Tableau) -> tuple[str, Tableau]:
    """A lexicon with nothing to choose puts the underlying form before every label."""
    firsts, _, rests = zip(*(label.partition(_THEN) for label in candidates.labels), strict=True)
    if len(set(firsts)) == 1 and firsts[0].startswith("/") and firsts[0].endswith("/"):
        return firsts[0], Tableau(
            candidates.stratum, candidates.violations, rests, candidates.successors
        )
    return form, candidates


def pairs_of(
    solver: Solver, grammar: CategoricalGrammar, inputs: Iterable[str], *, wrong: bool = False
) -> list[Pair]:
    """What the heard forms need, with this grammar's hidden structure. Alike pairs come once.

    If the grammar gets them `wrong`, their best parses stand as the winners of the last step.
    """
    found: dict[Erc, Pair] = {}

    def winners(word: str, form: str, step: CandidateSet) -> Iterator[tuple[str, State]]:
        heard, ranking = solver.heard[word], grammar.rankings[step.stratum]
        form, tableau = with_underlying(form, step.deciding(ranking, heard))
        parses = _best_parses(tableau, ranking, heard) if wrong else []
        for winner in parses or tableau.winners(ranking):
            for loser, erc in _losers(tableau, winner, heard):
                if erc not in found or len(found[erc].input) >= len(form):
                    rows = _candidate(tableau, winner), _candidate(tableau, loser)
                    pair = Pair(word, form, step.stratum, *rows, erc)
                    found[erc] = min(found.get(erc, pair), pair, key=lambda own: own.effort)
            label = _PROSODY.sub("", tableau.labels[winner])
            yield slashed(label or form), tableau.successors[winner]

    for input in inputs:
        solver.derivations.narrate(input, grammar.values, partial(winners, input))
    return sorted(found.values(), key=lambda own: own.effort)


def _losers(tableau: Tableau, winner: int, heard: Collection[str]) -> Iterator[tuple[int, Erc]]:
    """The rivals that some constraint prefers, each with its condition."""
    successors = tableau.successors
    rivals = [c for c in tableau.viable if successors[c] != successors[winner] or len(heard) > 1]
    for loser, erc in zip(rivals, tableau.compare(winner, rivals), strict=True):
        # A tie with a form that was not heard is a pair too, and one that nothing meets.
        if erc[1] or (not erc[0] and tableau.final and successors[loser] not in heard):
            yield loser, erc


def _best_parses(tableau: Tableau, ranking: Collection[int], heard: Collection[str]) -> list[int]:
    parses = [tableau.parses.get(overt, []) for overt in sorted(heard)] if tableau.final else []
    # The parse with the fewest marks is the likeliest to be the one that the user has in mind.
    keys = np.vstack([tableau.violations.T[[*ranking][::-1]], tableau.violations.sum(axis=1)])
    return [own[np.lexsort(keys[:, own])[0]] for own in parses if own]


def _candidate(tableau: Tableau, row: int) -> Competitor:
    overt = own if isinstance(own := tableau.successors[row], str) else ""
    name = tableau.labels[row] or overt or ABSENT
    return Competitor(name, overt, tuple(tableau.violations[row].tolist()))
