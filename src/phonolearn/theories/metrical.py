"""Metrical stress with hidden feet: the GEN and constraints of Tesar & Smolensky (2000).

The grammar sees only a word's *shape*, its row of light and heavy syllables, such as `L H L`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from phonolearn.data.words import Observation
from phonolearn.errors import InputError, error
from phonolearn.inference.candidates import CandidateSet, State, Tableau
from phonolearn.inference.derivations import Derivations
from phonolearn.inference.theory import Theory
from phonolearn.phonology.description import Finder, entry, for_each, no_file, one_of
from phonolearn.phonology.forms import (
    BOUNDARY,
    DOT,
    SIGNS,
    STRESS_MARKS,
    Form,
    Morph,
    Segment,
    unchanged,
)
from phonolearn.phonology.ipa import as_typed
from phonolearn.phonology.prosody import SYLLABLES
from phonolearn.phonology.spelling import HEARD, Spelling
from phonolearn.phonology.syllables import WORDS_KEPT, Syllabifier, Syllable, written
from phonolearn.phonology.transducer import Site
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.sources import accents, heard_morphs

CONSTRAINTS = (
    *("WSP", "FtNonfinal", "Iambic", "Parse", "FootBin", "WFL", "WFR"),
    *("Main-L", "Main-R", "AFL", "AFR", "Nonfinal"),
)
WEIGHTS = ("codas", "vowels")
LISTED_SYLLABLES = 7  # 2,700 candidates; each further syllable triples them
_USUAL: Mapping[str, Any] = {"own": {}, "weight": "codas", "stress": "all"}
_PUNCTUATION = re.compile(r"[\s\-.|/\[\]+]")
_SYLLABLE = re.compile("([LH])([012]?)")
_SHAPE = re.compile("(?:[LH][012]?)+")


def _as_shape(text: str) -> list[tuple[str, int]] | None:
    """Each syllable's weight and stress, unless the text is no shape."""
    if not _SHAPE.fullmatch(typed := _PUNCTUATION.sub("", text).upper()):
        return None
    return [(weight, int(stress or 0)) for weight, stress in _SYLLABLE.findall(typed)]


def is_ipa(text: str) -> bool:
    """Whether it is meant for a word, and not for a shape, even a mistyped one."""
    return not re.fullmatch("[A-Z0-9]*|[lh012]*", _PUNCTUATION.sub("", text))


def _shape_text(syllables: Sequence[tuple[str, int]]) -> str:
    return " ".join(f"{weight}{stress or ''}" for weight, stress in syllables)


class _ShapeSpelling(Spelling):
    """A lattice matches only the stresses, so a word in IPA can use that of its shape."""

    def __init__(self, plain: Spelling, syllabifier: Syllabifier, heard: Sequence[int]) -> None:
        vars(self).update(vars(plain))
        self._syllabifier = syllabifier
        self._overt, self._footed = cache(partial(self._one, heard)), cache(self._in_foot)

    @staticmethod
    def _one(heard: Sequence[int], own: Segment) -> str:
        return own.output + str(own.stress) * (own.stress in heard)

    def _in_foot(self, own: Segment) -> str:
        foot = own.prosody.foot if own.prosody else ""
        return "(" * ("(" in foot) + self._one(HEARD["all"], own) + ")" * (")" in foot)

    def split(self, form: str, *, signs: str = "") -> list[str]:
        return [STRESS_MARKS[stress] + weight for weight, stress in _as_shape(form) or ()]

    def spell(self, form: Form) -> str:
        return " ".join(map(self._overt, form[1:-1]))

    def label(self, form: Form) -> str:
        return " ".join(map(self._footed, form[1:-1]))

    def letters(self, segment: Segment) -> str:
        return "" if segment.output in SIGNS else self._overt(segment)[1:] or "0"

    def letters_of(self, overt: str) -> str:
        try:
            shape = _as_shape(overt) or [("", x.stress) for x in self._syllabifier.syllables(overt)]
        except InputError:
            return overt  # which no candidate spells
        return "".join(str(stress) for _, stress in shape)


class _Shapes(Phonology):
    """The theory of shapes, whose two segments are both vowels."""

    def is_small(self, sites: Sequence[Site]) -> bool:
        return len(sites) <= 2 * (LISTED_SYLLABLES + 2)

    def merged(self, tableau: Tableau) -> Tableau:
        return tableau  # as published, two parses are two candidates even if they always tie


class _Word(NamedTuple):
    shape: State
    syllables: tuple[Syllable, ...]
    dots: bool


class Metrical(Theory):
    """Footing for a word in IPA, or for a shape such as `L H L`.

    An overt form has stress marks; or 1 for main stress and 2 for secondary: `L H1 L`, or `010`.

    Parameters
    ----------
    constraints
        Names from the catalogue, or from `own`.
    own
        Further constraints, as under `[constraints]` in a theory file.
    weight
        Whether `codas` make a syllable heavy, or only long `vowels` and diphthongs.
    stress
        Whether `all` stresses are heard, or only the `main` one.

    Examples
    --------
    >>> theory = phonolearn.Metrical(["FootBin", "Parse", "Iambic", "FtNonfinal", "AFL", "AFR"])
    >>> data = phonolearn.Dataset(theory, (phonolearn.Observation("L L L", "L L1 L"),))
    >>> phonolearn.solve(data).consistent
    True

    References
    ----------
    Tesar, B. & Smolensky, P. (2000). *Learnability in Optimality Theory*. MIT Press.

    See :doc:`/prosody`.
    """

    kind = "metrical"
    title = "metrical feet"

    def __init__(
        self,
        constraints: Sequence[str] = CONSTRAINTS,
        *,
        own: Mapping[str, Any] | None = None,
        weight: str = "codas",
        stress: str = "all",
        find: Finder = no_file,
    ) -> None:
        self.constraints = tuple(dict.fromkeys(constraints))
        self._options = {"own": dict(own or {}), "weight": weight, "stress": stress}
        with entry(find, "weight"):
            self._syllabifier = Syllabifier(codas=one_of(weight, WEIGHTS, "value") == "codas")
        with entry(find, "stress"):
            heard = HEARD[one_of(stress, ("all", "main"), "value")]
        # GEN builds feet only if some constraint speaks of them, be it ranked or not.
        standard = dict.fromkeys([*self.constraints, "Parse-σ"]).keys() - (own or {})
        description = {
            "segments": "L H",
            "features": {"syllabic": "L H", "long": "H"},
            "standard": sorted(standard),
            "constraints": own or {},
            "use_constraints": list(self.constraints),
            "weight": "vowels",
        }
        self._shapes = shapes = _Shapes(description, find)
        if (
            SYLLABLES in shapes.system.notation.levels
            or BOUNDARY in shapes.system.notation.mentioned
        ):
            message = "The metrical theory sees only light and heavy syllables."
            remedy = "For onsets, codas or morphemes, leave out `theory` and give the inputs."
            raise error("bad-theory", message, remedy, find("constraints"))
        shapes.spelling = _ShapeSpelling(shapes.spelling, self._syllabifier, heard)
        self._heard = heard
        self.shape = lru_cache(WORDS_KEPT)(self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    def with_constraints(self, constraints: Sequence[str]) -> Metrical:
        return self.from_json(self.to_json() | {"constraints": constraints})

    def with_weight(self, weight: str) -> Metrical:
        return self.from_json(self.to_json() | {"weight": weight})

    @property
    def faithfulness(self) -> tuple[str, ...] | None:
        return self._shapes.faithfulness or None

    def of_whole_words(self) -> Phonology:
        """A theory that spells words and their accents as this one does, but sees segments."""
        lexical = self._shapes.system.notation.mentioned & {"accent", "lost_accent"}
        return Phonology({"standard": ["Parse-σ", *["Max(accent)"] * bool(lexical)]})

    def _word(self, input: str) -> list[Syllable]:
        if not is_ipa(input):
            message = f"'{input}' is not a string of light and heavy syllables."
            raise error("no-tableau", message, "Write it as in 'L H L', or in IPA.")
        return self._syllabifier.syllables(input)

    def _shape(self, input: str, overt: str | None = None) -> str:
        """The shape of an input, or of one of its overt forms; any other form stays as it is."""
        if _as_shape(input):
            return input if overt is None else overt
        syllables = self._word(input)
        stresses = [own.stress for own in syllables]
        if overt is not None:
            if not (found := self._stresses(syllables, overt)):
                return overt
            stresses = found
        return _shape_text(
            [("LH"[own.heavy], n) for own, n in zip(syllables, stresses, strict=True)]
        )

    def _stresses(self, syllables: Sequence[Syllable], overt: str) -> list[int] | None:
        """Those of an overt form, if it is a form of this word."""
        if re.fullmatch("[012]+", typed := _PUNCTUATION.sub("", overt)):
            stresses = [*map(int, typed)]
        else:
            heard = self._syllabifier.syllables(overt, count=len(syllables))
            if "".join(own.text for own in heard) != "".join(own.text for own in syllables):
                return None
            stresses = [own.stress for own in heard] if heard[1:] else [1]
        return stresses if len(stresses) == len(syllables) else None

    def respelling(self, input: str) -> Callable[[str], str] | None:
        """For a word in IPA: what puts its syllables into an overt form or parse of its shape."""
        if _as_shape(input):
            return None
        return partial(_in_word, syllables := self._word(input), _dotted(input, syllables))

    def start(self, input: str) -> State:
        shape = self._shapes.start_from([Morph("", self.shape(input))])
        if _as_shape(input):
            return shape
        return _Word(shape, syllables := tuple(self._word(input)), _dotted(input, syllables))

    def step(self, state: Any) -> CandidateSet:
        if not isinstance(state, _Word):
            return self._shapes.step(state)
        step, respell = self.cached(Derivations).step(state.shape), partial(_in_word, *state[1:])
        assert isinstance(step, CandidateSet)
        return step.extended(lambda label, overt: (respell(label), respell(str(overt))))

    def spell(self, input: str, overt: str) -> str:
        if respell := self.respelling(input):
            own = _as_shape(self.shape(input, overt))
            heard = [(weight, n * (n in self._heard)) for weight, n in own or ()]
            return respell(_shape_text(heard)) if own else overt
        shape, typed = _as_shape(input) or [], _PUNCTUATION.sub("", overt)
        if re.fullmatch("[012]+", typed) and len(typed) == len(shape):
            typed = "".join(
                weight + stress for (weight, _), stress in zip(shape, typed, strict=True)
            )
        own = _as_shape(typed)
        return (
            _shape_text([(weight, n * (n in self._heard)) for weight, n in own]) if own else overt
        )

    def inputs_of(self, overt: str) -> Sequence[str]:
        shape = _as_shape(overt)
        return [" ".join(weight for weight, _ in shape)] if shape else []

    def with_inputs(self, words: Sequence[Observation]) -> list[Observation]:
        """Words in IPA, with inputs that show any syllables which the rule alone would not find."""
        real = [word for word in words if is_ipa(word.input or word.overt)]
        shows = self._syllabifier.spelling.shows_syllables
        dotted = any(DOT in word.overt for word in real) and all(
            for_each(real, lambda word: word.overt.isdigit() or shows(word.overt))
        )
        inputs = dict(zip(real, for_each(real, partial(self._input, dotted=dotted)), strict=True))
        return [word._replace(input=inputs.get(word, word.input)) for word in words]

    def _input(self, word: Observation, *, dotted: bool) -> str:
        input, overt = word.input, _PUNCTUATION.sub("", word.overt)
        given = self._word(input) if input else []
        if not word.frequency and not overt:
            return input
        if not overt.isdigit():
            heard = self._syllabifier.syllables(word.overt, by_marks=dotted)
            if given and (
                DOT in input
                or "".join(x.text for x in heard) != self._syllabifier.spelling.bare(input)
            ):
                return input
        elif len(heard := self._syllabifier.syllables(input, count=len(overt))) != len(overt):
            message = f"'{input}' has {len(heard)} syllables, but its stress is {overt}."
            remedy = "Give a digit for each; a spreadsheet drops the first 0 unless it is text."
            raise error("bad-stress", message, remedy)
        elif len(heard) == len(given):
            return input
        plain = written(heard, [0] * len(heard), dots=dotted and not overt.isdigit())
        return plain if not given or DOT in plain else input

    def fillers(self, overt: str) -> Sequence[Sequence[tuple[str, ...]]]:
        system = self._shapes.system
        if _as_shape(overt):
            morphs = [self._shapes.spelling.split(morph) for morph in overt.split(BOUNDARY)]
            found = [[accents(system, own) for own in unchanged(morph)] for morph in morphs]
            return [[tuple(x[-1] + "1" * len(x[1:]) for x in own) for own in m] for m in found]
        morphs = heard_morphs(self._syllabifier.spelling, overt)
        found = [[accents(system, own) for own in unchanged(morph)] for morph in morphs]
        return [[tuple(as_typed(x, overt) for x in own) for own in morph] for morph in found]

    def to_json(self) -> dict[str, Any]:
        given = {key: own for key, own in self._options.items() if own != _USUAL[key]}
        return {"constraints": list(self.constraints), **given}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Metrical:
        options = {key: saved[key] for key in _USUAL if key in saved}
        return cls(saved["constraints"], **options)


def _in_word(syllables: Sequence[Syllable], dots: bool, text: str) -> str:
    parts = text.split()
    stresses = [int(part.strip("(LH)") or 0) for part in parts]
    if "(" not in text:
        return written(syllables, stresses, dots=dots)
    footed = (
        "(" * ("(" in part) + STRESS_MARKS[n] + own.text + ")" * (")" in part)
        for own, n, part in zip(syllables, stresses, parts, strict=True)
    )
    return DOT.join(footed)


def _dotted(input: str, syllables: Sequence[Syllable]) -> bool:
    """Whether it has more dots than it needs, so that its forms should have them all."""
    return input.count(DOT) > sum(own.dot for own in syllables)
