"""The data that no grammar can produce, named before learning starts."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter

import numpy as np

from phonolearn.analysis.reach import Reachability
from phonolearn.analysis.ties import Tie, listed_ties, tie_problems, ties_in
from phonolearn.analysis.wording import listed
from phonolearn.data.bits import members
from phonolearn.data.rankings import ranking_faults
from phonolearn.data.suggestions import suggest
from phonolearn.data.text import bracketed, counted, slashed
from phonolearn.data.words import Observation
from phonolearn.errors import InputError, Problem
from phonolearn.inference.candidates import Tableau, compared
from phonolearn.inference.demotion import Erc, inconsistent, minimal
from phonolearn.inference.derivations import Derivations, layers
from phonolearn.inference.theory import Theory
from phonolearn.phonology.forms import Morph
from phonolearn.theories.dataset import Dataset, fixed_ercs
from phonolearn.theories.lexicon import WithLexicon, morpheme_names
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.shapes import pooled, shape_of
from phonolearn.theories.tableaux import Tableaux

MOST_WORK_FOR_A_FORM = 50_000
MOST_FRUITLESS_WORK = 300_000
"""Once searches that found nothing have taken this much, the rest are kept short."""
WORK_OF_A_SHORT_SEARCH = 300
PARSES_EXPLAINED = 3
MISSING_TABLEAUX_NAMED = 16  # for each word
LARGE_NAMED = 5  # words, each of which may take seconds to refuse
MANY_FORMS = 500
LARGE_TABLEAU = 200  # past which it is cheaper to set the bounded candidates aside first
CELLS_AT_A_TIME = 200_000
_HAS_L = itemgetter(1)


def screen(dataset: Dataset) -> list[Problem]:
    """What `survey` finds, and the ties that involve a form that was heard."""
    problems, theory = survey(dataset)[0], dataset.theory
    ties = theory.cached(listed_ties) if isinstance(theory, Tableaux) else theory.cached(_ties_met)
    return problems + [p for p in tie_problems(dataset, ties) if p.severity == "warning"]


def survey(dataset: Dataset) -> tuple[list[Problem], dict[int, int]]:
    """Every observation that no grammar gives, and any fault in the fixed rankings.

    With them come the values of parameters at which the search ended.
    """
    if (shapes := pooled(dataset)) is not dataset:
        return _for_words(dataset, survey(shapes)[0]), {}
    problems = fixed_problems(dataset)
    fixed = frozenset() if problems else fixed_ercs(dataset)
    theory = dataset.theory
    derivations, reached = (
        theory.cached(Derivations),
        theory.cached(_reached).setdefault(fixed, set()),
    )
    if isinstance(theory, Tableaux) and len(dataset.observations) > MANY_FORMS and not fixed:
        reached |= _winnable(theory, (o for o in dataset.observations if o[:2] not in reached))
    values: dict[int, int] = {}
    covered: set[str] = set()
    fruitless = unchecked = too_large = 0
    for observation in dataset.observations:
        input, overt = observation.input, observation.overt
        if (input, overt) in reached:
            continue
        short = fruitless > MOST_FRUITLESS_WORK
        try:
            if isinstance(theory, WithLexicon):
                attempt = _try_listed_forms if theory.theory.inputs else _try_segments
                attempt(theory, input, covered)
            budget = WORK_OF_A_SHORT_SEARCH if short else MOST_WORK_FOR_A_FORM
            search = Reachability(derivations, input, fixed, budget)
            if not search.finds(overt, values):
                fruitless += search.work
                if search.exhausted:
                    unchecked += 1
                else:
                    problems.append(_about(observation, _why_not(search, overt)))
            elif not theory.parameters:  # with them, each search starts where the last ended
                reached.add((input, overt))
            if not isinstance(theory, Tableaux) and ties_matter(theory, input):
                for tableau in search.tableaux:
                    theory.cached(_ties_met).update(dict.fromkeys(ties_in(tableau, input)))
        except InputError as fault:
            problems += [_about(observation, problem) for problem in fault.problems]
            too_large += any(problem.kind == "too-large" for problem in fault.problems)
            if too_large == LARGE_NAMED:
                message = "The later words were not looked at, since so many are too large."
                problems.append(Problem("unchecked", message, severity="note"))
                break
    if unchecked:
        message = f"For {unchecked:,} of the forms, the search for a grammar reached its limit."
        problems.append(Problem("unchecked", message, "They stay in the data.", severity="note"))
    return problems, values


def _for_words(dataset: Dataset, problems: list[Problem]) -> list[Problem]:
    """What was found about shapes, each said once about the first word of that shape."""
    words: dict[tuple[str | None, str | None], list[Observation]] = {}
    for word in dataset.observations if problems else ():
        words.setdefault(shape_of(dataset.theory, *word[:2]), []).append(word)
    found = []
    for problem in problems:
        if not (own := words.get((problem.input, problem.overt))):
            found.append(problem)
            continue
        first, more = own[0], f" (and {counted(len(own) - 1, 'more word')})" * bool(own[1:])
        if problem.kind == "no-candidate" and problem.overt != first.overt:
            message = f"{bracketed(first.overt)}{more} must have exactly one main stress."
            problem = Problem("no-parse", message, "It counts as wrong.", severity="warning")
        elif problem.kind == "no-candidate":
            message = f"{bracketed(first.overt)} is not {slashed(first.input)} with stress marks."
            problem = Problem(problem.kind, message, "Correct one of them.")
        else:
            problem = replace(problem, message=f"{bracketed(first.overt)}{more}: {problem.message}")
        found.append(_about(first, problem))
    return found


def ties_matter(theory: Theory, input: str) -> bool:
    """Under a GEN that can do anything, some underlying form or stratum always has a tie."""
    wide = any(isinstance(own, Phonology) and own.system.general for own in layers(theory))
    return not (wide and (theory.parameters_of(input) or theory.strata[1:]))


def _reached(_: Theory) -> dict[frozenset[Erc], set[tuple[str, str]]]:
    """For each set of fixed rankings, the (input, overt) pairs known to be possible."""
    return {}


def _ties_met(_: Theory) -> dict[Tie, None]:
    """Those in the tableaux that the searches have made so far."""
    return {}


def _winnable(tableaux: Tableaux, observations: Iterable[Observation]) -> set[tuple[str, str]]:
    """Most of the possible forms. One array of comparisons is far faster than a search for each."""
    starts, overts, marks = tableaux.starts.tolist(), tableaux.overt, tableaux.violations
    forms: dict[int, tuple[str, str]] = {}
    for input, overt, *_ in observations:
        t = tableaux.index.get(input)
        if t is not None and starts[t + 1] - starts[t] <= LARGE_TABLEAU:
            forms |= {c: (input, overt) for c in range(*starts[t : t + 2]) if overts[c] == overt}
    parses = np.array([*forms], np.int64)
    firsts, ends = (tableaux.starts[tableaux.owners[parses] + n] for n in (0, 1))
    batches = np.cumsum(ends - firsts) * marks.shape[1] // CELLS_AT_A_TIME
    found = set()
    for some in np.split(np.arange(len(parses)), np.flatnonzero(np.diff(batches)) + 1):
        sizes = ends[some] - firsts[some]
        losers = np.arange(sizes.sum()) + np.repeat(ends[some] - sizes.cumsum(), sizes)
        ercs = compared(np.repeat(marks[parses[some]], sizes, axis=0), marks[losers])
        bounds = pairwise([0, *sizes.cumsum().tolist()])
        for parse, (first, end) in zip(parses[some].tolist(), bounds, strict=True):
            if forms[parse] not in found and not inconsistent(filter(_HAS_L, ercs[first:end])):
                found.add(forms[parse])
    return found


def _about(observation: Observation, problem: Problem) -> Problem:
    where = observation.where if observation.where.file else problem.where
    # To a user these are one fault: the word has nothing to be evaluated in.
    kind = "no-tableau" if problem.kind in ("unknown-morpheme", "runaway") else problem.kind
    return replace(
        problem, kind=kind, where=where, input=observation.input, overt=observation.overt
    )


def fixed_problems(dataset: Dataset) -> list[Problem]:
    return ranking_faults(dataset.fixed, dataset.theory.constraints)


def _try_listed_forms(lexicon: WithLexicon, input: str, named: set[str]) -> None:
    """Raise if an underlying form of a word has no tableau. Each is named for one word only."""
    missing: list[Problem] = []
    for morphs in lexicon.underlying_forms(input):
        try:
            lexicon.theory.start_from(morphs)
        except InputError as fault:
            missing += fault.problems
        if len(missing) >= MISSING_TABLEAUX_NAMED:
            break
    if missing:
        new = {problem.message: problem for problem in missing if problem.message not in named}
        named.update(new)
        remedy = "The lexicon allows this underlying form: add its tableau, or rule it out."
        raise InputError(*(replace(problem, remedy=remedy) for problem in new.values()))


def _try_segments(lexicon: WithLexicon, input: str, covered: set[str]) -> None:
    """A theory that makes its own tableaux objects only to segments, so each is tried once."""
    for name in morpheme_names(input):
        if name in covered or not (morpheme := lexicon.morphemes.get(name)):
            continue
        sizes = [len(feature) for feature in morpheme.features]
        for value in range(max(sizes, default=1)):
            underlying = morpheme.underlying([min(value, size - 1) for size in sizes])
            try:
                if underlying:
                    lexicon.theory.start_from([Morph(name, underlying)])
            except InputError as fault:
                message = f"In the lexicon, under '{name}': {fault.problems[0].message}"
                raise InputError(replace(fault.problems[0], message=message)) from None
        covered.add(name)


def _why_not(search: Reachability, overt: str) -> Problem:
    """The reason why a complete search did not find a form."""
    tableaux, input = search.tableaux, search.input
    if not tableaux or not search.parallel:
        means = "derivation" if tableaux else "setting of the parameters"
        allowed = " that the fixed rankings allow" if search.fixed else ""
        message = f"No {means}{allowed} turns {slashed(input)} into {bracketed(overt)}."
        return Problem("unreachable", message, suggest(overt, search.outputs), severity="warning")
    parses = [(t, c) for t in tableaux for c in t.parses.get(overt, ())]
    if not parses:
        forms = dict.fromkeys(
            str(successor) for tableau in tableaux for successor in tableau.parses
        )
        message = f"No candidate for {slashed(input)} has the overt form {bracketed(overt)}."
        return Problem("no-candidate", message, suggest(overt, forms, cutoff=0))
    reasons = [_bounding(search, *parse) for parse in parses[:PARSES_EXPLAINED]]
    if (more := len(parses) - PARSES_EXPLAINED) > 0:
        reasons.append(f"{more:,} more of its parses cannot win either")
    why = "; ".join(dict.fromkeys(reasons))
    message = f"No ranking gives {bracketed(overt)} for {slashed(input)}: {why}."
    remedy = "Check its violations, or add a constraint that favours it."
    return Problem("bounded", message, remedy, severity="warning")


def _bounding(search: Reachability, tableau: Tableau, parse: int) -> str:
    """What keeps a candidate from winning."""
    compared = zip(tableau.compare(parse, tableau.viable), tableau.viable, strict=True)
    rivals = {condition: rival for condition, rival in reversed([*compared]) if condition[1]}
    source = search.tableaux[tableau]
    name = bracketed(tableau.name(parse)) + (f" from {source}" if source else "")
    if simple := [rival for (favouring, _), rival in rivals.items() if not favouring]:
        return f"{name} is harmonically bounded by {bracketed(tableau.name(min(simple)))}"
    stuck = minimal(
        inconsistent(rivals) or inconsistent([*rivals, *sorted(search.fixed)]), inconsistent
    )
    others = listed(bracketed(tableau.name(rivals[c])) for c in stuck if c in rivals)
    if not inconsistent(rivals):
        names = search.derivations.theory.constraints
        pairs = (
            " ≫ ".join(names[k % len(names)] for side in c for k in members(side))
            for c in stuck
            if c in search.fixed
        )
        return f"{name} cannot beat {others} while {listed(pairs)} is fixed"
    return f"{name} is collectively bounded by {others}"
