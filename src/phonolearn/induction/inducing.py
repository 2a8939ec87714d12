"""From a table of words to its analysis."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from phonolearn.data.problems import Stop
from phonolearn.induction.analysis import Affix, Analysis, Cell, Stem
from phonolearn.induction.close_rivals import close_rivals
from phonolearn.induction.paradigms import Paradigms
from phonolearn.induction.search import Search, Tried
from phonolearn.induction.speaker import Speaker
from phonolearn.induction.words import STEM, Words
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.inference.kernels.inducing import Flags
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.phonology import Phonology

MOST_SEARCHED, FINALISTS = 400, 3  # words; analyses


def induce(
    paradigms: Paradigms, seed: int, progress: Callable[[float], None] | None = None
) -> Analysis:
    words, rng, stopped = Words(paradigms.filled()), np.random.default_rng(seed), False
    search = Search(words, _telling(words, rng), rng)
    try:
        for share in search.run():
            progress and progress(share)
    except (Stop, KeyboardInterrupt):
        if not search.best:
            raise
        stopped = True
    finalists = _finalists(search, 1 if stopped else FINALISTS)
    speaker = _for_all_words(search, finalists[0])
    rivals = () if stopped else close_rivals(search, speaker, finalists[1:])
    return replace(_analysis(paradigms, speaker, seed), rivals=rivals, stopped=stopped)


def _telling(words: Words, rng: np.random.Generator) -> Flags:
    """The words to search on. One form alone may hide its stem, so it waits if it can."""
    sizes = np.bincount(words.lexeme)
    chosen = sizes > 1 if 2 * np.count_nonzero(sizes > 1) >= len(sizes) else sizes > 0
    order = np.lexsort((rng.random(len(sizes)), -sizes))
    chosen[order[(sizes[order].cumsum() > MOST_SEARCHED).nonzero()[0][1:]]] = False
    for column in set(words.column) - set(words.column[chosen[words.lexeme]]):
        chosen[words.lexeme[words.column == column][:MOST_SEARCHED]] = True
    return chosen[words.lexeme]


def _finalists(search: Search, most: int) -> list[Tried]:
    """Verifying can only add to the cost, so it stops at the first that is dearer already."""
    found: list[Tried] = []
    waiting = search.best
    while waiting and len(found) < most and not any(own.cost <= waiting[0].cost for own in found):
        found.append(search.verified(waiting.pop(0)))
    return [*sorted(found, key=lambda own: own.cost), *waiting[:most]]


def _for_all_words(search: Search, tried: Tried) -> Speaker:
    """With the likeliest stem for each lexeme that has blanks, or that waited."""
    words, speaker = search.words, Speaker(search.theories, tried)
    heard = np.zeros((len(words.paradigms.lexemes), len(words.paradigms.columns)), bool)
    heard[words.lexeme, words.column] = True
    wrong = np.isin(np.arange(len(words.forms)), [*tried.selection.listed, *tried.unaligned])
    doubtful = {
        *np.flatnonzero(~heard.all(axis=1)).tolist(),
        *words.lexeme[wrong | ~search.counted].tolist(),
    }
    if not (doubtful := doubtful - words.fixed[STEM].keys()):
        return speaker
    sizes = heard.sum(axis=1)[words.lexeme]
    sure = search.counted & ~wrong & (sizes >= np.median(sizes[search.counted]))
    tendencies = speaker.tendencies(np.flatnonzero(sure).tolist())
    failed = [
        n
        for n in sorted(doubtful)
        if not speaker.settle(tendencies, n, np.flatnonzero(~heard[n]).tolist())
    ]
    if len(words.forms) > 2 * MOST_SEARCHED or search.counted[np.isin(words.lexeme, failed)].all():
        return speaker
    # Some word that waited shows something new, so the constraints are mended for it.
    search.counted = np.ones_like(search.counted)
    again = search.attempt(tried.guess._replace(lexicon=speaker.lexicon), start=tried.selection)
    return Speaker(search.theories, (again and search.verified(again)) or tried)


def _analysis(paradigms: Paradigms, speaker: Speaker, seed: int) -> Analysis:
    words, sounds, lexicon = speaker.words, speaker.words.sounds, speaker.lexicon
    lexemes, columns = (
        {x: n for n, x in enumerate(own)}
        for own in (words.paradigms.lexemes, words.paradigms.columns)
    )
    numbers, cells, derived, unheard = {cell: w for w, cell in enumerate(words.cells)}, [], [], []
    for cell in ((lexeme, column) for lexeme in paradigms.lexemes for column in paradigms.columns):
        if cell[0] not in lexemes or cell[1] not in columns:
            cells.append(Cell(*cell, None, None, False))
            continue
        at, w, observed = (
            (lexemes[cell[0]], columns[cell[1]]),
            numbers.get(cell),
            paradigms.forms.get(cell),
        )
        forms = speaker.says(*at)
        if right := w is not None and forms == [speaker.heard(w)]:
            derived.append(speaker.observation(w)._replace(overt=forms[0]))
        unheard += [speaker.input(*at)] * (w is None)
        predicted = sounds.unbroken(observed) if observed and right else sounds.as_typed(forms[0])
        cells.append(Cell(*cell, observed, predicted, w is not None and not right))

    def typed(form: bytes) -> str:
        return sounds.as_typed(sounds.written(form))

    morphemes, theory = speaker.morphemes(), speaker.theory
    idle = {own.message.split("'")[1] for own in theory.problems}
    description = {k: v for k, v in theory.description.items() if k not in idle}
    description |= (
        {"affixes": [x for x in description["affixes"] if x in morphemes]}
        if "affixes" in description
        else {}
    )
    whole = WithLexicon(
        Phonology(description), [Morpheme(x, ((form,),)) for x, form in morphemes.items()]
    )
    heard = tuple({word[:2]: word for word in derived}.values())
    return Analysis(
        paradigms,
        tuple(Stem(name, typed(lexicon.stems[n])) for name, n in lexemes.items()),
        tuple(
            Affix(x, typed(lexicon.prefixes[n]), typed(lexicon.suffixes[n]))
            for x, n in columns.items()
        ),
        tuple(cells),
        Dataset(whole, heard, tuple(dict.fromkeys(unheard)), files=paradigms.files),
        description,
        CategoricalGrammar(speaker.rankings, {}),
        (),
        round(speaker.tried.cost, 1),
        seed,
    )
