from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Files, Json, Overwrite, Reading, keywords
from phonolearn.cli.screen import busy, say, show_json, show_problems, show_table
from phonolearn.data.text import slashed
from phonolearn.errors import error

if TYPE_CHECKING:
    from phonolearn.analysis.typology import Typology

LANGUAGES_SHOWN, INPUTS_SHOWN = 50, 4


def typology(
    *files: Files,
    language: Annotated[int | None, Parameter(help="Show this language alone, in full.")] = None,
    out: Annotated[Path | None, Parameter(help="A CSV file for it, as training data.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    reading: Reading = None,
) -> None:
    if out and language is None:
        raise error("bad-setting", "--out writes one language.", "Choose it with --language.")
    if out:
        from phonolearn.io.converting import main_file

        main_file("table", out, overwrite)
    with busy("Reading"):
        dataset = api.as_dataset(files, **keywords(reading))
    show_problems(dataset.problems)
    with busy("Listing the languages"):
        found = api.typology(dataset)
    chosen = None if language is None else found.language(language)
    if chosen and out:
        written = api.convert(chosen.dataset(), to="table", out=out, overwrite=overwrite)
        show_problems(written.problems)
        say(f"Wrote {', '.join(map(str, written.paths))}.", errors=True)
    if json:
        show_json((replace(found, languages=(chosen,)) if chosen else found).to_json())
    elif chosen:
        share = f"{chosen.count:,} of {found.grammars:,} grammars ({chosen.share:.2%})"
        say(f"Language {chosen.number} is given by {share}, such as: {chosen.grammar}")
        show_table(("input", "overt"), ((input, chosen.said(input)) for input in found.inputs))
    else:
        _show_languages(found)


def _show_languages(found: Typology) -> None:
    shown = found.languages[:LANGUAGES_SHOWN]
    say(f"Languages: {len(found.languages):,}. Grammars: {found.grammars:,}.")
    inputs = found.most_varied(INPUTS_SHOWN)
    show_table(
        ("language", "share", *map(slashed, inputs), "one grammar"),
        (
            (each.number, f"{each.share:.2%}", *map(each.said, inputs), each.grammar)
            for each in shown
        ),
    )
    if (more := len(found.languages) - LANGUAGES_SHOWN) > 0:
        say(f"... and {more:,} more; --json lists them all.")
    say(f"--language N shows one language on all {len(found.inputs):,} inputs.")
