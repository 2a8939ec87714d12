"""What a theory leaves to be filled in from the data: its inventory, affixes and transcription."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any

from phonolearn.data.words import Observation
from phonolearn.errors import Problem, error
from phonolearn.inference.theory import Theory
from phonolearn.phonology import ipa
from phonolearn.phonology.description import for_each
from phonolearn.phonology.forms import ABSENT, BOUNDARY, DOT, SIGNS, STRESS_MARKS, unchanged
from phonolearn.theories.lexicon import Morpheme, WithLexicon, morpheme_names, without_lexicon
from phonolearn.theories.phonology import Phonology

AFFIXES_NAMED = 20


def completed(theory: Theory, words: Sequence[Observation]) -> Theory:
    """For a dataset that was not read from files, whose inputs are all among the `words`."""
    if isinstance(theory, Phonology):
        return complete(theory, words, None, [])
    if isinstance(theory, WithLexicon) and isinstance(inner := theory.theory, Phonology):
        morphemes = [*theory.morphemes.values()]
        if (whole := complete(inner, words, morphemes, [])) is not inner:
            return WithLexicon(whole, morphemes)
    return theory


def awaits_data(theory: Theory) -> bool:
    theory = without_lexicon(theory)
    return isinstance(theory, Phonology) and bool(_open_keys(theory))


def _open_keys(theory: Phonology) -> set[str]:
    own = theory.system
    wanted = {
        "inventory": not own.inventory.closed,
        "stress": own.parser.stress,
        "dots": own.ranks_syllables,
        "affixes": own.sees_roots,
    }
    return {key for key in wanted if wanted[key]} - theory.description.keys()


def complete(
    theory: Phonology,
    words: Sequence[Observation],
    lexicon: Collection[Morpheme] | None,
    notes: list[Problem],
) -> Phonology:
    """Without a `lexicon`, the inputs are spelled out. What was decided is added to `notes`."""
    if not (keys := _open_keys(theory)):
        return theory
    found: dict[str, Any] = {}
    heard = [word.overt for word in words if word.frequency]
    segments = segments_of(theory, words, spelled=lexicon is None)
    if "inventory" in keys:
        fillers = [x for m in lexicon or () for x in m.table.values() or sum(m.slots, ())]
        segments += [own for filler in fillers for own in theory.spelling.split(filler)]
        typed = [*heard, *fillers, *(word.input for word in words if lexicon is None)]
        listed = " ".join(sorted({segment.output for segment in unchanged(segments)}))
        found["inventory"] = ipa.as_typed(listed, "".join(typed))
    text = "".join(heard)
    if "stress_marks" not in theory.description and "'" in text and STRESS_MARKS[1] not in text:
        found["stress_marks"] = "ascii"
    if "stress" in keys:
        marked = any(own.accent for x in heard for own in unchanged(_split(theory, x)))
        found["stress"] = "all" if marked or not heard else "none"
        if found["stress"] == "none":
            message = "No word has a stress mark, so stress is taken to be hidden."
            remedy = 'If acute accents mark it, write stress_marks = "accents".' * (
                "\u0301" in "".join(segments)
            )
            notes.append(Problem("hidden-stress", message, remedy, severity="note"))
    if "dots" in keys:
        found["dots"] = DOT in text and all(map(theory.spelling.shows_syllables, heard))
    if (
        DOT in text
        and not (found | theory.description).get("dots")
        and not theory.system.inventory.has(DOT)
    ):
        why = "Not every syllable has one" if "dots" in keys else "No constraint chooses syllables"
        notes.append(Problem("dots", f"{why}, so the dots are not used.", severity="note"))
    if "affixes" in keys:
        found["affixes"] = affixes = _affixes(theory, words, spelled=lexicon is None)
        if affixes:
            named = ", ".join(affixes[:AFFIXES_NAMED]) + ", ..." * (len(affixes) > AFFIXES_NAMED)
            message, remedy = f"Taken as affixes: {named}.", "If that is wrong, list `affixes`."
            notes.append(Problem("affixes", message, remedy, severity="note"))
        found["affixes"] = affixes or ""
    return type(theory)(theory.description | found)


def _split(theory: Phonology, form: str) -> list[str]:
    found = theory.spelling.split(theory.spelling.bare(form), signs=BOUNDARY + ABSENT)
    return [segment for segment in found if segment not in SIGNS]


def segments_of(theory: Phonology, words: Iterable[Observation], *, spelled: bool) -> list[str]:
    """Those of the overt forms and of any `spelled` inputs. Raises for each unknown symbol."""

    def read(word: Observation) -> list[str]:
        forms = word.overt, word.foil or "", word.input * spelled
        return [segment for form in forms for segment in _split(theory, form)]

    return list(dict.fromkeys(chain.from_iterable(for_each(words, read))))


def _affixes(theory: Phonology, words: Sequence[Observation], *, spelled: bool) -> list[str]:
    """Glosses in capitals. Failing those, all but a word's root: its morpheme that also stands
    alone, or else its longest."""
    sizes, divided = Counter[str](), {}
    for word in words:
        morphs = morpheme_names(theory.spelling.bare(word.input if spelled else word.overt))
        divided[names := morphs if spelled else morpheme_names(word.input)] = word
        for name, morph in zip(names, morphs, strict=False) if len(names) == len(morphs) else ():
            sizes[name] = max(sizes[name], len(morph))
    alone = {names[0] for names in divided if not names[1:]}
    affixes: dict[str, None] = {}
    for names in divided:
        rest = [name for name in names if spelled or name != name.upper()]
        if not 0 < len(rest) < len(names):
            rest = [name for name in names if name in alone] or [max(names, key=sizes.__getitem__)]
        affixes |= {name: None for name in names if name and name not in rest}
    for names, word in divided.items():
        if affixes.keys() >= set(names):
            message = f"It is not clear which morpheme of '{word.input}' is its root."
            remedy = 'List the affixes in the theory, as in affixes = "PL GEN".'
            raise error("which-root", message, remedy, word.where)
    return list(affixes)
