"""From a table of words to its analysis, by the shorter of two readings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from phonolearn.errors import Stop
from phonolearn.induction.analogy import Analogy
from phonolearn.induction.analysis import Affix, Analysis, Cell, Condition, Likely, Stem
from phonolearn.induction.one_class import MOST_MENDED, MOST_SEARCHED, OneClass
from phonolearn.induction.paradigms import Paradigms
from phonolearn.induction.reading import Reading, Route
from phonolearn.induction.several_classes import SeveralClasses
from phonolearn.induction.speaker import Speaker
from phonolearn.induction.words import PREFIX, SUFFIX, Words
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.phonology import Phonology

PLAIN_GRAMMAR, MOST_GAINED = 45.0, 200.0  # bits: of a grammar; by merging classes
MANY_LISTED = 0.1  # a share of the forms
# Analogy's say against the grammar's, if all stems have been weighed, and if only one was tried.
# Each odd constraint adds to the first.
SLIGHT_DOUBT, GREAT_DOUBT = 0.04, 0.4
MOST_BY_ACCIDENT = 2  # lexemes that an odd constraint may fit by chance
LEAST_SHOWN = 0.02  # the probability of a blank's form


def induce(
    paradigms: Paradigms, seed: int, progress: Callable[[float], None] | None = None
) -> Analysis:
    words, rng = Words(paradigms.filled()), np.random.default_rng(seed)
    analogy, readings, stopped = Analogy(words, np.random.default_rng(seed)), list[Reading](), False
    for route in _routes(words, analogy, rng, readings):
        begun = False
        try:
            for share in route.run():
                begun = True
                progress and progress(share / 2 + len(readings) / 2)
        except Stop, KeyboardInterrupt:
            if not (begun or readings):
                raise
            stopped = True
        readings += [route.reading(thorough=not stopped)] if begun else []
        if stopped:
            break
    best = min(readings, key=lambda own: own.demerit) if readings[1:] else readings[0]
    return replace(_analysis(paradigms, words.paradigms, best, analogy, seed), stopped=stopped)


def _routes(
    words: Words, analogy: Analogy, rng: np.random.Generator, readings: list[Reading]
) -> Iterator[Route]:
    """The second is taken only if the reading of the first leaves much to be desired."""
    if words.forms != words.bare or words.fixed[PREFIX] or words.fixed[SUFFIX]:
        yield OneClass(words, analogy, rng)
        return
    several = SeveralClasses(words, analogy, rng.spawn(1)[0])
    if len(words.forms) > MOST_SEARCHED:
        yield several
        small = len(words.forms) <= MOST_MENDED and max(readings[0].classes)
        if small or len(readings[0].listed) > MANY_LISTED * len(words.forms):
            yield OneClass(words, analogy, rng, readings[0].bits if small else np.inf)
    else:
        yield OneClass(words, analogy, rng, several.unmerged_bits)
        if not readings or _may_be_bettered(readings[0], several.unmerged_bits):
            yield several


def _may_be_bettered(reading: Reading, unmerged_bits: float) -> bool:
    """By classes that take so many bits before they are merged."""
    if reading.listed:
        return unmerged_bits < reading.demerit + MOST_GAINED
    return reading.grammar_bits > PLAIN_GRAMMAR and unmerged_bits < reading.demerit + PLAIN_GRAMMAR


def _blank(
    reading: Reading, analogy: Analogy, lexeme: int, column: int, regular: bool
) -> dict[str, float]:
    """Each form's probability, from the likeliest. Few words leave room for a surprise."""
    speaker, at = reading.speaker, reading.column(lexeme, column)
    analogous = {speaker.spelled(x): p for x, p in analogy.blanks[lexeme][column].items()}
    derived, known = defaultdict[str, float](float), len(analogy.columns[column])
    for stem, chance in (reading.stems.get(lexeme) or {speaker.lexicon.stems[lexeme]: 1.0}).items():
        for form in (forms := speaker.says(lexeme, at, stem)):
            derived[form] += chance / len(forms) * (known + 1) / (known + 2)
    weighed = bool(reading.stems.get(lexeme))
    if analogous and (not regular or (not weighed and next(iter(analogous)) in derived)):
        return analogous
    slight = min(SLIGHT_DOUBT * (1 + 2 * len(speaker.tried.odd)), GREAT_DOUBT)
    doubt = slight if weighed else GREAT_DOUBT
    both = {
        form: (1 - doubt) * derived[form] + doubt * (analogous or derived).get(form, 0)
        for form in [*derived, *analogous]
    }
    return dict(sorted(both.items(), key=lambda own: -own[1]))


def _cells(
    paradigms: Paradigms, filled: Paradigms, reading: Reading, analogy: Analogy
) -> Iterator[Cell]:
    speaker, words = reading.speaker, reading.speaker.words
    lexemes, columns = (
        {x: n for n, x in enumerate(own)} for own in (filled.lexemes, filled.columns)
    )
    numbers, typed = {cell: w for w, cell in enumerate(words.cells)}, words.sounds.as_typed
    irregular = {*words.lexeme[[*reading.listed]].tolist()}
    for cell in ((lexeme, column) for lexeme in paradigms.lexemes for column in paradigms.columns):
        if cell[0] not in lexemes or cell[1] not in columns:
            yield Cell(*cell, None, None, False)
            continue
        n, column, observed = lexemes[cell[0]], columns[cell[1]], paradigms.forms.get(cell)
        if not (observed or column in analogy.blanks[n]):
            yield Cell(*cell, None, None, False)
            continue
        if observed and numbers[cell] not in reading.listed:
            yield Cell(*cell, observed, words.sounds.unbroken(observed), False)
            continue
        derived = speaker.says(n, reading.column(n, column))
        if observed:
            yield Cell(*cell, observed, typed(derived[0]), True)
            continue
        forms = [*_blank(reading, analogy, n, column, n not in irregular).items()]
        likely = (
            Likely(typed(x), round(p, 3)) for x, p in forms if p >= min(LEAST_SHOWN, forms[0][1])
        )
        first = forms[0][0] if n in irregular or forms[0][0] in derived else derived[0]
        yield Cell(*cell, None, typed(first), first not in derived, (*likely,))


def _doubtful(speaker: Speaker) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The odd constraints that only a few lexemes need, with those. A lexicon would take long."""
    words = speaker.words
    for own in speaker.tried.odd if len(words.forms) <= MOST_MENDED else ():
        lexemes = [*islice(speaker.needing(own.name), MOST_BY_ACCIDENT + 1)]
        if 0 < len(lexemes) <= MOST_BY_ACCIDENT:
            yield own.name, tuple(words.paradigms.lexemes[n] for n in lexemes)


def _dataset(
    reading: Reading, analogy: Analogy, files: tuple[str, ...]
) -> tuple[Dataset, dict[str, Any]]:
    """With the keys of its theory file."""
    speaker, morphemes = reading.speaker, reading.speaker.morphemes()
    idle = {own.message.split("'")[1] for own in speaker.theory.problems}
    description = {k: v for k, v in speaker.theory.description.items() if k not in idle}
    if "affixes" in description:
        description["affixes"] = [x for x in description["affixes"] if x in morphemes]
    lexicon = [Morpheme(name, ((form,),)) for name, form in morphemes.items()]
    derived = (w for w in range(len(speaker.words.forms)) if w not in reading.listed)
    heard = {own[:2]: own for own in map(speaker.observation, derived)}
    unheard = {
        speaker.input(n, reading.column(n, column)): None
        for n, row in enumerate(analogy.blanks)
        for column in row
    }
    theory = WithLexicon(Phonology(description), lexicon)
    return Dataset(theory, (*heard.values(),), (*unheard,), files=files), description


def _analysis(
    paradigms: Paradigms, filled: Paradigms, reading: Reading, analogy: Analogy, seed: int
) -> Analysis:
    """`filled` is the table without its empty rows and columns."""
    sounds, lexicon = reading.speaker.words.sounds, reading.speaker.lexicon
    prefixes, stems, suffixes = (
        [sounds.as_typed(sounds.written(x)) for x in own] for own in lexicon
    )
    classes = [n + 1 for n in reading.classes]
    cells = [(n, column) for n in range(1, max(classes) + 1) for column in filled.columns]
    counted = ((x, Counter(classes[n] for n in x.members)) for x in reading.leaves if x.conditions)
    return Analysis(
        paradigms,
        tuple(map(Stem, filled.lexemes, stems, classes, strict=True)),
        tuple(Affix(x, a, b, n) for (n, x), a, b in zip(cells, prefixes, suffixes, strict=True)),
        tuple(Condition(leaf.conditions, dict(own.most_common())) for leaf, own in counted),
        tuple(_cells(paradigms, filled, reading, analogy)),
        *_dataset(reading, analogy, paradigms.files),
        reading.speaker.tried.selector.meanings(reading.speaker.tried.selection),
        dict(_doubtful(reading.speaker)),
        CategoricalGrammar(reading.speaker.rankings, {}),
        reading.rivals,
        round(reading.bits, 1),
        seed,
    )
