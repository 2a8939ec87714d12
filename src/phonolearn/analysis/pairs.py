"""Winner-loser pairs (Prince 2002): the rows of a comparative tableau."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import sub
from typing import Any, NamedTuple

import numpy as np

from phonolearn.analysis.solver import Solver
from phonolearn.data.bits import members
from phonolearn.data.text import bracketed, slashed
from phonolearn.inference.candidates import State, Tableau
from phonolearn.inference.demotion import Erc
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.inference.theory import Choice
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
        apart = sum(map(abs, map(sub, self.winner.marks, self.loser.marks)))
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
    for input in inputs:
        for pair in _pairs(solver, grammar, input, found, wrong):
            found[pair.erc] = min(found.get(pair.erc, pair), pair, key=lambda own: own.effort)
    return sorted(found.values(), key=lambda own: own.effort)


def _pairs(
    solver: Solver, grammar: CategoricalGrammar, word: str, known: dict[Erc, Pair], wrong: bool
) -> Iterator[Pair]:
    heard, seen = solver.heard[word], set[State]()
    steps: list[tuple[State, str]] = [(solver.starts[word], slashed(word))]
    for state, form in steps:
        if isinstance(state, str) or state in seen:
            continue
        seen.add(state)
        if isinstance(step := solver.derivations.step(state), Choice):
            value = grammar.values.get(step.parameter, 0)
            steps.append((step.successors[value], step.labels[value] or form))
            continue
        ranking = grammar.rankings[step.stratum]
        form, tableau = with_underlying(form, step.deciding(ranking, heard))
        parses = _best_parses(tableau, ranking, heard) if wrong else []
        for winner in parses or tableau.winners(ranking):
            successor = tableau.successors[winner]
            steps.append((successor, slashed(_PROSODY.sub("", tableau.labels[winner]) or form)))
            rivals = [
                c for c in tableau.viable if tableau.successors[c] != successor or len(heard) > 1
            ]
            for loser, erc in zip(rivals, tableau.compare(winner, rivals), strict=True):
                # A tie with a form that was not heard is a pair too, and one that nothing meets.
                tie = not erc[0] and step.final and tableau.successors[loser] not in heard
                if (erc[1] or tie) and not (erc in known and len(known[erc].input) < len(form)):
                    both = (_candidate(tableau, c) for c in (winner, loser))
                    yield Pair(word, form, step.stratum, next(both), next(both), erc)


def _best_parses(tableau: Tableau, ranking: Collection[int], heard: Collection[str]) -> list[int]:
    parses = [tableau.parses.get(overt, []) for overt in sorted(heard)] if tableau.final else []
    # The parse with the fewest marks is the likeliest to be the one that the user has in mind.
    keys = np.vstack([tableau.violations.T[[*ranking][::-1]], tableau.violations.sum(axis=1)])
    return [own[np.lexsort(keys[:, own])[0]] for own in parses if own]


def _candidate(tableau: Tableau, row: int) -> Competitor:
    overt = own if isinstance(own := tableau.successors[row], str) else ""
    name = tableau.labels[row] or overt or ABSENT
    return Competitor(name, overt, tuple(tableau.violations[row].tolist()))
