"""One dataset from what several files say."""

from collections.abc import Iterator, Mapping, Sequence

from phonolearn.data.options import FRAMEWORKS, ReadOptions
from phonolearn.data.rankings import among, ranking_faults, split_names
from phonolearn.data.suggestions import near_names, unknown
from phonolearn.data.text import has_look_alikes, holds
from phonolearn.data.words import Observation
from phonolearn.errors import Location, Problem, error
from phonolearn.inference.theory import Theory
from phonolearn.phonology.description import constraint_names
from phonolearn.theories.contents import Contents
from phonolearn.theories.dataset import Dataset, Prior
from phonolearn.theories.described import BUILT_IN
from phonolearn.theories.gathering import WordGatherer
from phonolearn.theories.metrical import Metrical
from phonolearn.theories.tableaux import Tableaux

_NO_EFFECT = {
    "theory": "Only a theory file, or a GEN and a CON, can be run in another framework.",
    "constraints": "This theory has no constraints to choose from.",
    "strata": "Only a theory file, or a GEN and a CON, has strata, with --theory stratal.",
    "weight": "Only --theory metrical and a theory file work out the weights of syllables.",
    "hidden": "No form holds any of these characters.",
    "sheet": "None of them is a workbook or a Praat Distributions.",
}


def assemble(files: Sequence[Contents], options: ReadOptions, fallback: Theory | None) -> Dataset:
    problems = [p for file in files for p in sorted(file.problems, key=lambda p: p.where)]
    whole = _theory(files, options, fallback)
    # Each constraint by its full and its short name. A full name is never taken for a short one.
    names = {name: name for name in whole.constraints}
    short = {key: name for file in files for key, name in file.short_names.items()}
    full = names | short | names
    borrowed = whole is fallback  # and so narrowed when its own files were read
    weighed = isinstance(whole, Metrical) and not borrowed
    if isinstance(whole, Metrical) and weighed and options.weight is not None:
        whole = whole.with_weight(options.weight)
    narrowed = whole if borrowed else _narrowed(whole, options.constraints, full)

    gathering = WordGatherer(files, options.hidden or "", problems)
    theory, words = gathering.gathered(narrowed, borrowed=borrowed)
    observations = gathering.pooled(theory, words)
    listed = theory.inputs if any(file.theory for file in files) else ()
    heard = {observation.input for observation in observations}
    inputs = dict.fromkeys([*listed, *(word.input for word in words)])
    if not borrowed:
        gathering.check_named_morphemes(theory, inputs)

    fixed, priors = _fixed(files, full, problems), _priors(files, full, problems)
    initial = {name: value for file in files for name, value in file.initial.items()}
    idle = _idle_options(files, options, narrowed=borrowed or narrowed is not whole)
    idle = [name for name in idle if not (weighed and name == "weight")]
    problems += [*map(no_effect, idle), *_look_alikes(whole, words)]
    return Dataset(
        theory,
        observations,
        unheard=tuple(input for input in inputs if input not in heard),
        fixed=among(fixed, theory.constraints),
        initial={name: initial[name] for name in theory.constraints if name in initial},
        priors={name: priors[name] for name in theory.constraints if name in priors},
        problems=tuple(problems),
        files=tuple(file.file for file in files),
    )


def no_effect(option: str) -> Problem:
    message = f"The option --{option} has no effect on these files. {_NO_EFFECT[option]}"
    return Problem("no-effect", message, "Leave it out.")


def _theory(files: Sequence[Contents], options: ReadOptions, fallback: Theory | None) -> Theory:
    """The one theory that the files or the options give."""
    found = [(file.file, file.theory) for file in files if file.theory]
    if isinstance(asked := options.theory, Theory):
        found.append(("--theory", asked))
    elif asked not in (None, *FRAMEWORKS):
        if asked not in list(BUILT_IN):
            raise unknown("theory", str(asked), [*BUILT_IN, *FRAMEWORKS])
        found.append(("--theory", BUILT_IN[asked]()))
    if len(found) > 1:
        message = f"Both {found[0][0]} and {found[1][0]} give candidates and constraints."
        remedy = "Keep one."
        for name, table in found:
            if isinstance(table, Tableaux) and len(table.overt) < 2 * len(table.names):
                columns = ", ".join(f"'{column}'" for column in table.constraints)
                remedy = f"If {name} is a list of words, these are taken as constraints: {columns}."
        raise error("two-theories", message, remedy)
    if theory := found[0][1] if found else fallback:
        return theory
    remedy = (
        "Add a file of tableaux, a theory file, or a GEN and a CON; for stress, "
        "--theory metrical makes the tableaux. In a table of parameter settings, the "
        "parameters stand before the column input."
    )
    where = Location(files[0].file)
    raise error("no-theory", "There are no candidates or constraints here.", remedy, where)


def _narrowed(theory: Theory, asked: Sequence[str] | None, full: Mapping[str, str]) -> Theory:
    """The theory with only the constraints asked for. `full` spells out their abbreviations."""
    if asked is None or not theory.constraints:
        return theory
    lists = [asked] if isinstance(asked, str) else asked
    if isinstance(theory, Metrical):  # which takes any from the catalogue
        full = {name: name for text in lists for name in constraint_names(text)} | dict(full)
    names = [full[name] for text in lists for name in split_names(text, full)]
    if not names:
        raise error("no-constraints", "No constraints were chosen.", "Name at least one.")
    return theory.with_constraints(list(dict.fromkeys(names)))


def _fixed(
    files: Sequence[Contents], full: Mapping[str, str], problems: list[Problem]
) -> list[tuple[str, str]]:
    fixed: list[tuple[str, str]] = []
    for file in files:
        more = [(full.get(higher, higher), full.get(lower, lower)) for higher, lower in file.fixed]
        faults = ranking_faults(fixed + more, full, Location(file.file))
        problems += faults
        fixed += [] if faults else more
    return fixed


def _priors(
    files: Sequence[Contents], full: Mapping[str, str], problems: list[Problem]
) -> dict[str, Prior]:
    priors = {}
    for file in files:
        for name, prior in file.priors.items():
            if name in full:
                priors[full[name]] = prior
            else:
                problems += unknown("constraint", name, full, Location(file.file)).problems
    return priors


def _idle_options(files: Sequence[Contents], options: ReadOptions, *, narrowed: bool) -> list[str]:
    """Those that were given, and that neither a reader nor `assemble` had a use for."""
    words = (word for file in files for word in (*file.observations, *file.by_morpheme))
    used_here = {
        "theory": options.theory not in FRAMEWORKS,
        "constraints": narrowed,
        "hidden": options.hidden and any(holds(word.overt, options.hidden) for word in words),
    }
    used = {name for file in files for name in file.used}
    given = (name for name in _NO_EFFECT if getattr(options, name) is not None)
    return [name for name in given if not (name in used or used_here.get(name))]


def _look_alikes(theory: Theory, words: Sequence[Observation]) -> Iterator[Problem]:
    """Two inputs, or two overt forms, that differ only as g and ɡ do."""
    inputs, overt = [word.input for word in words], [word.overt for word in words]
    for what, heard in (("inputs", inputs), ("overt forms", overt)):
        listed = theory.inputs if heard is inputs else getattr(theory, "overt", ())
        if has_look_alikes([*listed, *heard]):
            places = {form: word.where for form, word in zip(heard, words, strict=True)}
            if isinstance(theory, Tableaux):
                rows = theory.starts[:-1] if heard is inputs else range(len(listed))
                places = dict(zip(listed, map(theory.where, rows), strict=True)) | places
            yield from near_names(what, places)
