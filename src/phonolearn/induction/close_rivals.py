"""Other analyses that are nearly as short, and the unheard form that would decide."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np

from phonolearn.analysis.wording import listed
from phonolearn.data.text import bracketed
from phonolearn.induction.analysis import RivalAnalysis
from phonolearn.induction.search import Search, Tried
from phonolearn.induction.speaker import Speaker

CLOSE, MOST_TRIED, MOST_SHOWN, MOST_PROBES = 10.0, 3, 2, 60  # bits; analyses; new stems


def close_rivals(
    search: Search, best: Speaker, others: Sequence[Tried]
) -> tuple[RivalAnalysis, ...]:
    tried, found = best.tried, list[RivalAnalysis]()
    selections = tried.selector.substitutes(tried.selection, tried.selector.known)
    swaps = sorted((tried._replace(selection=own) for own in selections), key=lambda own: own.cost)
    near = [own for own in (*others[:1], *swaps) if own.cost < tried.cost + CLOSE]
    for own in near[:MOST_TRIED]:
        if len(found) < MOST_SHOWN and own.selection.listed <= tried.selection.listed:
            rival = Speaker(search.theories, own, best.unheard)
            rival.lexicon = best.lexicon if own.guess == tried.guess else rival.lexicon
            words = range(len(search.words.forms))
            if all(rival.derives(w) or not best.derives(w) for w in words if search.counted[w]):
                bits = round(own.cost - tried.cost, 1)
                found.append(
                    RivalAnalysis(_difference(best, rival), bits, next(_tests(best, rival), ""))
                )
    return tuple(sorted(found, key=lambda own: own.bits))


def _difference(best: Speaker, rival: Speaker) -> str:
    ours, theirs = best.morphemes(), rival.morphemes()
    forms = [
        f"{x} is /{theirs.get(x) or '∅'}/" for x in ours | theirs if ours.get(x) != theirs.get(x)
    ]
    forms[3:] = [f"{len(forms) - 3} more morphemes differ"] if forms[4:] else forms[3:]
    new, old = (
        [x for x in a.theory.constraints if x not in b.theory.constraints]
        for a, b in ((rival, best), (best, rival))
    )
    parts = [listed(forms)] if forms else []
    parts += (
        [f"it has {listed(new)}" + f" in place of {listed(old)}" * bool(old)] if new and old else []
    )
    parts += (
        [f"it {'also has' if new else 'lacks'} {listed(new or old)}"]
        if bool(new) != bool(old)
        else []
    )
    text = "; ".join(parts) or "it orders the strata in another way"
    return (text if forms else text.capitalize()[:1] + text[1:]) + "."


def _tests(best: Speaker, rival: Speaker) -> Iterator[str]:
    """First a blank of the table, and then a new stem that sounds the same in some other cell."""
    paradigms, sounds = best.words.paradigms, best.words.sounds
    columns = range(len(paradigms.columns))

    def split(a: Sequence[str], b: Sequence[str]) -> str:
        ours, theirs = (
            " or ".join(bracketed(sounds.as_typed(x)) for x in own[:3]) for own in (a, b)
        )
        return f"the best analysis gives {ours}, and this one {theirs}."

    blanks = (
        x
        for x in product(enumerate(paradigms.lexemes), columns)
        if (x[0][1], paradigms.columns[x[1]]) not in paradigms.forms
    )
    for (n, lexeme), column in islice(blanks, 4 * MOST_PROBES):
        if (a := best.says(n, column)) != (b := rival.says(n, column)):
            yield f"For '{lexeme}' under '{paradigms.columns[column]}', {split(a, b)}"
    for stem in islice(_new_stems(best), MOST_PROBES):
        said = [(best.says(0, column, stem), rival.says(0, column, stem)) for column in columns]
        if differing := [column for column in columns if said[column][0] != said[column][1]]:
            names, typed = paradigms.columns, sounds.as_typed
            same = [
                (bracketed(typed(said[n][0][0])), names[n]) for n in columns if n not in differing
            ]
            heard = "".join(f", heard as {form} under '{name}'" for form, name in same[:1])
            stem_is = f"Take a new stem /{typed(sounds.written(stem))}/{heard}."
            yield f"{stem_is} Under '{names[differing[0]]}', {split(*said[differing[0]])}"


def _new_stems(best: Speaker) -> Iterator[bytes]:
    """Known stems with one segment changed, at first each vowel for a vowel."""
    stems, sounds, rng = (
        [x for x in best.lexicon.stems if x],
        best.words.sounds,
        np.random.default_rng(0),
    )
    used = sorted({n for stem in stems for n in stem})
    for n in range(4 * MOST_PROBES * bool(stems)):
        stem = stems[rng.integers(len(stems))]
        at = (len(stem) - 1, 0, int(rng.integers(len(stem))))[n % 3]
        new = rng.choice(
            [x for x in used if sounds.vowel[x] == sounds.vowel[stem[at]] or n > 0.75 * MOST_PROBES]
        )
        own = stem[:at] + bytes([new]) + stem[at + 1 :]
        if own not in stems and sounds.vowel[[*own]].any():
            yield own
