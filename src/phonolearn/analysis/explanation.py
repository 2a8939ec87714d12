"""Why some forms conflict, in terms of what each of them needs."""

from collections.abc import Sequence
from contextlib import suppress

from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.pairs import Pair
from phonolearn.analysis.solver import Counterexample, Solver
from phonolearn.analysis.wording import Datum, RankingCondition, bit_names, grammar_noun, listed
from phonolearn.data.text import bracketed, slashed
from phonolearn.inference.demotion import Erc, inconsistent, minimal
from phonolearn.inference.derivations import hidden_structure

WORK_TO_EXPLAIN = 200_000
REASONS_SHOWN = 12
ALTERNATIVES_SHOWN = 5


def explain(
    solver: Solver, conflict: Sequence[Datum], rows: Sequence[Pair], *, proven: bool
) -> str:
    """`rows` are those of the comparative tableau, and a `proven` conflict is minimal."""
    noun, inputs = grammar_noun(solver.theory), [*dict.fromkeys(form.input for form in conflict)]
    allowed = " that respects the fixed rankings" if solver.fixed else ""
    together = " together" if len(conflict) > 1 else " and nothing else"
    lines = [f"No {noun}{allowed} gives {listed(map(str, conflict))}{together}."]
    if len(inputs) < len(conflict):
        lines.append(f"One {noun} gives several forms only if they tie; `learn` fits variation.")
    if not proven:
        lines.append("The search reached its limit before it showed that each of them is needed.")
        return "\n".join(lines)
    if len(inputs) > 1:
        lines.append("Without any one of these inputs, the others can be generated.")
    values = _values(solver, inputs)
    ties = len(inputs) < len(conflict) or any(row.erc == (0, 0) for row in rows)
    demands = _demands(solver, rows) if rows and not (values or ties) else []
    reasons = values or demands or _errors(solver, inputs)
    if reasons[1:]:
        hidden = demands and any(row.hidden for row in rows)
        these = "With one choice of hidden structure, these" if hidden else "These"
        lines.append(f"{these} demands cannot all be met:")
    lines += [f"- {reason}" for reason in reasons[:REASONS_SHOWN]]
    if (more := len(reasons) - REASONS_SHOWN) > 0:
        lines.append(f"- ... and {more:,} more.")
    return "\n".join(lines)


def _values(solver: Solver, inputs: Sequence[str]) -> list[str]:
    """The reason, if the inputs cannot agree on one parameter or lexical feature."""
    if len(inputs) < 2:
        return []
    theory, solver.budget.left = solver.theory, WORK_TO_EXPLAIN
    with suppress(OutOfWork):
        for n in sorted(set.intersection(*(set(theory.parameters_of(i)) for i in inputs))):
            name, values, _ = theory.parameters[n]
            allowed = [[v for k, v in enumerate(values) if solver.allows(i, n, k)] for i in inputs]
            if not set(values).intersection(*allowed):
                needs = zip(inputs, allowed, strict=True)
                return [
                    f"{slashed(input)} needs {name} = {listed(some, 'or')}."
                    for input, some in needs
                ]
    return []


def _demands(solver: Solver, rows: Sequence[Pair]) -> list[str]:
    """What each row needs, and the fixed rankings that stand in their way."""
    names, ercs = bit_names(solver.theory), [row.erc for row in rows]
    fixed = minimal(sorted(solver.fixed), lambda some: inconsistent([*ercs, *some]))
    demands = [
        f"{row.input} needs {RankingCondition.of(row.erc, names)}."
        if row.erc[0]
        else f"{row.input} needs a constraint that prefers {row.preference}."
        for row in rows
    ]
    return demands + [f"The fixed rankings need {RankingCondition.of(x, names)}." for x in fixed]


def _errors(solver: Solver, inputs: Sequence[str]) -> list[str]:
    """The reason where it turns on ties, or there is no tableau: each error to be avoided."""
    solver.budget.left = WORK_TO_EXPLAIN
    with suppress(OutOfWork):
        return [_sentence(solver, error) for error in solver.proof(inputs)]
    return []


def _sentence(solver: Solver, error: Counterexample) -> str:
    names, nogood = bit_names(solver.theory), error.nogood
    input = str(nogood.source)
    ways = [
        str(RankingCondition.of(way, names))
        for way in nogood.conditions
        if not any(other != way and _entails(way, other) for other in nogood.conditions)
    ]
    for parameter, value in nogood.values:
        name, values, _ = solver.theory.parameters[parameter]
        if others := [other for other in values if other != values[value]]:
            ways.append(f"{name} = {listed(others, 'or')}")
    if (more := len(ways) - ALTERNATIVES_SHOWN) > 1:
        ways[ALTERNATIVES_SHOWN:] = [f"one of {more:,} other things"]
    said = listed(map(bracketed, error.said))
    if solver.heard[input] > set(error.said):
        said = f"only {said}"
    elif len(error.said) > 1:
        said = f"a tie between {said}"
    if not error.said[1:] and (steps := hidden_structure(error.trail)) and steps != error.said:
        said += f", as {' → '.join(steps)}"
    if not ways:
        return f"Nothing keeps {slashed(input)} from giving {said}."
    return f"To keep {slashed(input)} from giving {said}: {'; or else '.join(ways)}."


def _entails(one: Erc, other: Erc) -> bool:
    return not one[0] & ~other[0] and not other[1] & ~one[1]
