"""The words of several files as one list of observations, with the lexicon that they call for."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from phonolearn.data.suggestions import near_names, suggest
from phonolearn.data.text import bracketed, hide
from phonolearn.data.words import Observation
from phonolearn.errors import InputError, Location, Problem, error
from phonolearn.inference.theory import Theory
from phonolearn.phonology.forms import BOUNDARY, LEIPZIG
from phonolearn.theories.alternants import propose
from phonolearn.theories.completion import awaits_data, complete, segments_of
from phonolearn.theories.contents import Contents
from phonolearn.theories.lexicon import Morpheme, WithLexicon, morpheme_names, without_lexicon
from phonolearn.theories.metrical import Metrical
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.tableaux import Tableaux


class WordGatherer:
    """Each method adds what it finds wrong to `problems`."""

    def __init__(self, files: Sequence[Contents], hidden: str, problems: list[Problem]) -> None:
        self.files, self.problems = files, problems
        self.hidden = [*hidden, *(symbol for file in files for symbol in file.hidden)]

    def gathered(self, theory: Theory, *, borrowed: bool) -> tuple[Theory, list[Observation]]:
        """The words of all files, and the theory with a lexicon if they call for one."""
        files = [file for file in self.files if file.observations or file.by_morpheme]
        if len(files) > 1 and (with_theory := [file for file in files if file.theory]):
            message = "This has frequencies of its own, and another file has words too."
            remedy = "Clear these frequencies, or give the other file with --test."
            raise error("two-datasets", message, remedy, Location(with_theory[0].file))
        if len(files) > 1:
            message = f"The words of {' and '.join(file.file for file in files)} were pooled."
            remedy = "To hold a file out, give it with --test."
            self.problems.append(Problem("pooled", message, remedy, severity="warning"))
        lexical = isinstance(theory, WithLexicon)
        whole = {m.name for file in self.files for m in file.morphemes}
        whole.update(theory.morphemes if isinstance(theory, WithLexicon) else ())
        for file in (file for file in files if not file.observations):
            file.by_morpheme = divided(file.by_morpheme, whole)
        segmented = [word for file in files if not file.observations for word in file.by_morpheme]
        if not (segmented or lexical or any(file.morphemes for file in self.files)):
            words = self._audible([word for file in files for word in file.observations])
            theory = self._completed(theory, words, None)
            words = theory.with_inputs(words) if isinstance(theory, Metrical) else words
            return theory, list(self._with_inputs(theory, words))
        words = self._audible([word for f in files for word in f.by_morpheme or f.observations])
        bare = without_lexicon(theory)
        bare = self._completed(bare, words, [m for file in self.files for m in file.morphemes])
        if any(file.morphemes for file in self.files) or not lexical:
            known = theory.morphemes if isinstance(theory, WithLexicon) else {}
            new = self._morphemes(bare, [] if borrowed or known else segmented)
            theory = WithLexicon(bare, [*(known | {m.name: m for m in new}).values()])
        words = [word._replace(input=BOUNDARY.join(morpheme_names(word.input))) for word in words]
        # Listed candidates may have boundaries of their own.
        listed = "".join(bare.overt) if isinstance(bare, Tableaux) else ""
        joint = BOUNDARY if BOUNDARY in listed else ("-" if "-" in listed else "")
        return theory, [_respelled(word, lambda x: x.replace(BOUNDARY, joint)) for word in words]

    def _completed(
        self, theory: Theory, words: list[Observation], lexicon: list[Morpheme] | None
    ) -> Theory:
        if not isinstance(theory, Phonology):
            return theory
        if not (awaits_data(theory) or theory.system.inventory.closed):
            segments_of(theory, words, spelled=False)  # names any unknown symbol
        return complete(theory, words, lexicon, self.problems)

    def _morphemes(self, theory: Theory, segmented: list[Observation]) -> list[Morpheme]:
        """Those that the files list, and the rest as proposed from their surface forms."""
        listed: dict[str, Morpheme] = {}
        for file in self.files:
            where = Location(file.file)
            for morpheme in file.morphemes:
                if listed.setdefault(morpheme.name, morpheme) is not morpheme:
                    message = f"The morpheme '{morpheme.name}' is listed twice."
                    self.problems.append(Problem("duplicate-morpheme", message, "Keep one.", where))
        heard = self._audible([word for word in segmented if word.frequency])
        proposed = propose(theory, heard, listed=listed)
        first_use: dict[str, Location] = {}
        for word in segmented:
            for name in morpheme_names(word.input):
                first_use.setdefault(name, word.where)
        places = {morpheme.name: first_use[morpheme.name] for morpheme in proposed}
        self.problems += near_names("morphemes", places, listed, fold=True)
        if listed and proposed:
            names = ", ".join(morpheme.name for morpheme in proposed)
            message = f"Not in the lexicon, so proposed from their surface forms: {names}."
            self.problems.append(Problem("proposed", message, severity="note"))
        if first_use and (unused := [name for name in listed if name not in first_use]):
            message = f"In the lexicon, but in no word: {', '.join(unused)}."
            self.problems.append(Problem("unused-morpheme", message, severity="note"))
        return [*listed.values(), *proposed]

    def check_named_morphemes(self, theory: Theory, inputs: Iterable[str]) -> None:
        """An indexed constraint or an affix whose morpheme is misspelt would be idle in silence."""
        bare = without_lexicon(theory)
        if isinstance(bare, Phonology) and bare.named_morphemes:
            used = {name for input in inputs for name in morpheme_names(bare.spelling.bare(input))}
            for name in (name for name in bare.named_morphemes if used and name not in used):
                message = f"The theory names the morpheme '{name}', which is in no word."
                remedy = suggest(name, used)
                self.problems.append(
                    Problem("unused-morpheme", message, remedy, severity="warning")
                )

    def _audible(self, words: list[Observation]) -> list[Observation]:
        return (
            [_respelled(word, lambda x: hide(x, self.hidden)) for word in words]
            if self.hidden
            else words
        )

    def _with_inputs(self, theory: Theory, words: list[Observation]) -> Iterator[Observation]:
        """An overt form that is given alone gets the one input that could have it."""
        for word in words:
            if word.input:
                yield word
            elif len(possible := theory.inputs_of(word.overt)) == 1:
                yield word._replace(input=possible[0])
            elif word.frequency:
                why = (
                    f"{len(possible)} inputs could have it" if possible else "it does not show one"
                )
                message = f"{bracketed(word.overt)} is given with no input, and {why}."
                remedy = "Add a column of inputs or, in Praat, give a PairDistribution."
                self.problems.append(Problem("which-input", message, remedy, word.where))

    def pooled(self, theory: Theory, words: list[Observation]) -> tuple[Observation, ...]:
        """One observation for each pair that was heard, in the theory's spelling."""
        pairs: dict[tuple[str, str], Observation] = {}
        repeated = []
        for word in filter(lambda word: word.frequency, words):
            with suppress(InputError):  # `check` names the inputs that the theory cannot take
                overt = theory.spell(word.input, word.overt)
                foil = word.foil and theory.spell(word.input, word.foil)
                if (overt, foil) != (word.overt, word.foil):
                    word = word._replace(overt=overt, foil=foil)
            if first := pairs.get(word[:2]):
                repeated.append(word)
                if (first.item_class, first.foil) != (word.item_class, word.foil):
                    message = f"This word has another class or foil on line {first.where.line}."
                    remedy = "Only that one is used."
                    self.problems.append(Problem("pooled", message, remedy, word.where, "warning"))
                word = first._replace(frequency=first.frequency + word.frequency)
            pairs[word[:2]] = word
        if repeated:
            message = f"Repeated words ({len(repeated):,}, from here on) had their counts added."
            self.problems.append(Problem("pooled", message, "", repeated[0].where, "note"))
        return tuple(pairs.values())


def _respelled(word: Observation, spell: Callable[[str], str]) -> Observation:
    overt, foil = (form and " ".join(spell(form).split()) for form in (word.overt, word.foil))
    return word._replace(overt=overt or "", foil=foil)


def divided(words: Sequence[Observation], listed: Collection[str]) -> list[Observation]:
    """Words glossed by the Leipzig rules, with + for each hyphen or = between morphemes.

    A name keeps its hyphen if it is `listed`, or if some word shows it as one piece beside a +.
    """
    whole = set(listed)
    for input, overt, *_ in words:
        if 0 < input.count(BOUNDARY) == overt.count(BOUNDARY) and not LEIPZIG.search(overt):
            whole.update(morpheme_names(input))

    def divide(word: Observation) -> Observation:
        names = morpheme_names(word.input)
        input = BOUNDARY.join(n if n in whole else LEIPZIG.sub(BOUNDARY, n) for n in names)
        if LEIPZIG.sub(BOUNDARY, word.overt).count(BOUNDARY) == input.count(BOUNDARY) > 0:
            word = _respelled(word, lambda form: LEIPZIG.sub(BOUNDARY, form))
        return word._replace(input=input)

    return [divide(w) if LEIPZIG.search(f"{w.input} {w.overt}") else w for w in words]
