"""Whether a context in GEN, and not the ranking, is what rules a rival out."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.screening import survey
from phonolearn.analysis.solve import Conflict, decide
from phonolearn.analysis.wording import grammar_noun
from phonolearn.data.text import bracketed, slashed
from phonolearn.errors import InputError, Problem
from phonolearn.inference.derivations import CategoricalGrammar, Derivations
from phonolearn.phonology.description import texts
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import with_lexicon_of, without_lexicon
from phonolearn.theories.phonology import Phonology

WORK_FOR_A_CONTEXT = 1_000_000
MOST_CONTEXTS = 20
_REMEDY = "The analysis then rests on GEN: leave the context out, and add a constraint for it."


def context_problems(dataset: Dataset) -> list[Problem]:
    """Each operation is tried without its context, while the others keep theirs."""
    if not dataset.observations or not (freed := list(_freed(dataset))):
        return []
    problems, grammar = [], None
    with suppress(InputError, OutOfWork):
        found = decide(dataset, WORK_FOR_A_CONTEXT)[1]
        grammar = found if isinstance(found, CategoricalGrammar) else None
    for n, (name, without) in enumerate(freed):
        try:
            if n >= MOST_CONTEXTS:
                raise OutOfWork
            own = _solved(name, without, grammar) if grammar else _varied(name, dataset, without)
            problems += [own] if own else []
        except InputError, OutOfWork:
            message = f"It was too much work to tell whether the context of '{name}' is needed."
            problems.append(Problem("unchecked", message, severity="note"))
    return problems


def _freed(dataset: Dataset) -> Iterator[tuple[str, Dataset]]:
    """The name of each operation that has a context, and the dataset without that."""
    theory = dataset.theory
    bare = without_lexicon(theory)
    description = bare.description if isinstance(bare, Phonology) else {}
    operations, gen = description.get("operations", {}), texts(description.get("gen", ""))
    changes: dict[str, dict[str, Any]] = {
        name: {"operations": operations | {name: [x.partition("/")[0] for x in texts(rules)]}}
        for name, rules in operations.items()
        if "/" in "".join(texts(rules))
    }
    for rule in (rule for rule in gen if "/" in rule):
        changes[rule] = {"gen": [x.partition("/")[0] if x == rule else x for x in gen]}
    for name, change in changes.items():
        with suppress(InputError):
            own = Phonology(description | change)
            yield name, replace(dataset, theory=with_lexicon_of(theory, own))


def _solved(name: str, without: Dataset, grammar: CategoricalGrammar) -> Problem | None:
    """For data that `grammar` generates while the context is there."""
    theory, (solver, outcome) = without.theory, decide(without, WORK_FOR_A_CONTEXT)
    blamed = [form.input for form in outcome.forms] if isinstance(outcome, Conflict) else []
    for word in sorted(without.observations, key=lambda word: word.input not in blamed):
        heard, input = solver.heard[word.input], word.input
        said = theory.cached(Derivations).produce(input, solver.starts[input], grammar, heard)[0]
        if not said - heard:
            continue
        rival = f"{bracketed(min(said - heard))} for {slashed(input)}"
        if blamed:
            message = f"The context of '{name}', and not the ranking, rules out {rival}. "
            message += f"Without that context no {grammar_noun(theory)} gives the data."
            return Problem("context", message, _REMEDY, word.where, "warning", input)
        message = f"The context of '{name}' rules out {rival}, but a ranking could do that."
        remedy = "Without the context, the data will show which ranking it takes."
        return Problem("context", message, remedy, word.where, "note", input)
    return None


def _varied(name: str, dataset: Dataset, without: Dataset) -> Problem | None:
    """Where no one grammar gives the data: the first form that only the context lets win."""
    known = {(problem.input, problem.overt) for problem in survey(dataset)[0]}
    for problem in survey(without)[0]:
        if problem.severity == "warning" and (problem.input, problem.overt) not in known:
            message = f"The context of '{name}', and not the ranking, rules out a rival. "
            message += f"Without it: {problem.message}"
            return Problem("context", message, _REMEDY, problem.where, "warning", problem.input)
    return None
