"""Writing for Praat and for the Hidden Structure Suite, whose grammars share a layout."""

from collections.abc import Callable, Sequence

from phonolearn.data.text import bracketed
from phonolearn.errors import error
from phonolearn.io.candidates import ARROW
from phonolearn.io.draft import Draft, figure, spellings
from phonolearn.io.suite import EMPTY
from phonolearn.phonology.forms import BOUNDARY
from phonolearn.theories.lexicon import WithLexicon
from phonolearn.theories.tableaux import Tableaux

START = 100  # the ranking value where a dataset has none
JAVA_INTEGER = 2**31 - 1
MOST_FEATURES = 16  # of one morpheme, since a UR file lists every setting


def _quote(text: str) -> str:
    return '"' + " ".join(text.replace('"', '""').splitlines()) + '"'


def _file(kind: str, lines: Sequence[str]) -> str:
    return "\n".join(['File type = "ooTextFile"', f'Object class = "{kind}"', "", *lines, ""])


def _grammar(
    tableaux: Tableaux,
    inputs: Sequence[str],
    values: Sequence[float],
    fixed: Sequence[tuple[str, str]],
    candidate: Callable[[str, str, str], str],
) -> str:
    """`candidate` lays out an overt form, its hidden structure and its violations."""
    numbers = {name: n for n, name in enumerate(tableaux.constraints, 1)}
    lines = ["<OptimalityTheory>", "0 ! leak", f"{len(numbers)} constraints"]
    for (name, n), value in zip(numbers.items(), map(figure, values), strict=True):
        lines.append(f"constraint [{n}]: {_quote(name)} {value} {value} 1")
    lines += ["", f"{len(fixed)} fixed rankings"]
    lines += [f"   {numbers[higher]} {numbers[lower]}" for higher, lower in fixed]
    lines += ["", f"{len(inputs)} tableaus"]
    for tableau, input in enumerate(inputs):
        rows = tableaux.rows(tableau)
        lines.append(f"input [{tableau + 1}]: {_quote(input)} {rows.stop - rows.start}")
        for n, marks in enumerate(tableaux.violations[rows].astype(int).tolist()):
            overt, hidden = tableaux.overt[rows.start + n], tableaux.hidden[rows.start + n]
            text = candidate(overt, hidden, " ".join(map(str, marks)))
            lines.append(f"   candidate [{n + 1}]: {text}")
    return _file("OTGrammar 2", lines)


def write_praat(draft: Draft) -> None:
    dataset, tableaux = draft.dataset, draft.need_tableaux("Praat")
    draft.need_whole_violations("Praat", tableaux, -(2**15), 2**15 - 1)
    draft.leave_out("Praat", "fixed rankings", "initial values")

    def candidate(overt: str, hidden: str, marks: str) -> str:
        return f"{_quote(f'{overt} {ARROW} {hidden}' if hidden else overt)} {marks}"

    values = [dataset.initial.get(name, START) for name in tableaux.constraints]
    draft.files[draft.path] = _grammar(tableaux, tableaux.names, values, dataset.fixed, candidate)
    words = dataset.observations
    for word in words:
        rows = tableaux.rows(tableaux.index[word.input]) if word.input in tableaux.index else None
        rivals = zip(tableaux.overt[rows], tableaux.hidden[rows], strict=True) if rows else ()
        if any(word.overt != overt and word.overt in f"{overt} {parse}" for overt, parse in rivals):
            draft.warn(
                f"Praat matches partial outputs by substring, and {bracketed(word.overt)} is part "
                "of another candidate.",
                "To learn from partial outputs there, put brackets around every overt form.",
            )
            break
    if words:  # Praat cannot open an empty one
        pairs = [f"{_quote(w.input)} {_quote(w.overt)} {figure(w.frequency)}" for w in words]
        path = draft.beside("pairs", ".PairDistribution")
        draft.files[path] = _file("PairDistribution", [f"{len(pairs)} pairs", *pairs])


def _unspaced(form: str) -> str:
    return "-".join(form.split())


def write_suite(draft: Draft) -> None:
    dataset, tableaux = draft.dataset, draft.need_tableaux("The Suite", lexicon=True)
    draft.need_whole_violations("The Suite", tableaux, 0, JAVA_INTEGER)
    draft.leave_out("the Suite", "initial values")
    inputs = list(map(_unspaced, tableaux.names))
    if len(set(inputs)) < len(inputs):
        message = "The Suite's inputs cannot hold spaces, and with hyphens two would be the same."
        raise error("not-held", message, "Rename the inputs.")
    if inputs != list(tableaux.names):
        draft.warn("The Suite's inputs cannot hold spaces, so they have hyphens instead.")
    given = [dataset.initial.get(name, START) for name in tableaux.constraints]
    values = [max(0, round(value)) for value in given]
    if values != given:
        draft.warn("The Suite's initial values are whole and not negative, so they were rounded.")

    def candidate(overt: str, hidden: str, marks: str) -> str:
        return f"{_quote(overt)} {marks} {_quote(hidden) if hidden else ''}".rstrip()

    draft.files[draft.path] = _grammar(tableaux, inputs, values, (), candidate)
    names = list(draft.lexicon.morphemes) if draft.lexicon else list(dataset.totals)
    numbers = {name: str(n) for n, name in enumerate(names, 1)}
    pairs = []
    for word, count in zip(dataset.observations, _counts(draft), strict=True):
        parts = word.input.split(BOUNDARY) if draft.lexicon else [word.input]
        if missing := [part for part in parts if part not in numbers]:
            raise error("not-held", f"'{missing[0]}' is not in the lexicon.", "Add it.", word.where)
        ids, input = ",".join(numbers[part] for part in parts), _unspaced(word.input)
        pairs.append(f'"x"\t{_quote(word.overt)}\t{count}\t{ids}\t{input}')
    if pairs:
        lines = [f"{len(pairs)} pairs", *pairs]
        draft.files[draft.beside("distribution")] = _file("PairDistribution", lines)
    if draft.lexicon:
        draft.files[draft.beside("urs")] = _lexicon(draft.lexicon)
        if list(numbers) != list(numbers.values()):
            draft.warn("The Suite numbers its morphemes, so their names were left out.")


def _counts(draft: Draft) -> list[int]:
    """The frequencies as the whole numbers that the Suite needs."""
    frequencies = [word.frequency for word in draft.dataset.observations]
    scale = 1.0
    while scale < 1e6 and any(abs(round(f * scale) / scale - f) > 1e-9 * f for f in frequencies):
        scale *= 10
    while scale * sum(frequencies) > JAVA_INTEGER / 2:
        scale /= 10
    if scale != 1:
        draft.warn(
            f"The Suite takes whole counts, so they were multiplied by {scale:g} and rounded."
        )
    return [max(1, round(frequency * scale)) for frequency in frequencies]


def _lexicon(lexicon: WithLexicon) -> str:
    lines = [f"{len(lexicon.morphemes)} morphs"]
    for number, morpheme in enumerate(lexicon.morphemes.values(), 1):
        if len(morpheme.features) > MOST_FEATURES or any(len(f) > 2 for f in morpheme.features):
            message = f"'{morpheme.name}' does not fit the Suite's few, binary lexical features."
            raise error("not-held", message, "Give it fewer underlying forms.")
        forms = list(spellings(morpheme))
        if not morpheme.features:  # the Suite's way to fix a form
            forms = [((value,), forms[0][1]) for value in (0, 1)]
        lines.append(f"morph {number}")
        for n, (values, form) in enumerate(forms, 1):
            lines.append(f"UR [{n}]:\t{_unspaced(form) or EMPTY}\t{' '.join(map(str, values))}")
    return "\n".join([*lines, ""])
