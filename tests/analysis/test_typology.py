import csv
import json
from collections import Counter
from dataclasses import replace
from math import factorial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import random_tableaux
from small_theories import SHAPES, says, small_problem

from phonolearn import read, write_example
from phonolearn.analysis.solve import solve
from phonolearn.analysis.typology import typology
from phonolearn.cli import main
from phonolearn.errors import InputError
from phonolearn.examples.stress_languages import language_of, stress_language
from phonolearn.replications.interactions import LANGUAGES, harmony_language
from phonolearn.replications.paka_languages import paka_language
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.phonology import Phonology


@pytest.mark.parametrize("shape", SHAPES)
@given(seed=st.integers(0, 10**6))
def test_agrees_with_brute_force(shape, seed):
    dataset, grammars = small_problem(shape, seed)
    expected = Counter(tuple(tuple(sorted(f)) for f in said.values()) for *_, said in grammars)
    found = typology(dataset)
    assert {tuple(each.forms.values()): each.count for each in found.languages} == expected
    for language in found.languages:
        assert language.share == language.count / len(grammars)
        for input, forms in language.forms.items():
            assert says(dataset.theory, language.grammar, input) == set(forms)
    assert solve(found.languages[-1].dataset()).consistent


def test_the_stress_system_has_2830_languages():
    found = typology(stress_language(1))
    assert len(found.languages) == 2830
    assert found.grammars == factorial(12)
    for language in found.languages[::100]:
        assert language.dataset().observations == language_of(language.ranking).observations


def test_paka_has_24_languages_over_its_underlying_forms():
    found = typology(paka_language(1))
    assert (len(found.languages), len(found.inputs), found.grammars) == (24, 16, 720)


def test_paka_counts_match_the_reference(shared):
    with (shared / "data" / "paka24.tsv").open(encoding="utf-8") as table:
        counts = [int(row["n_rankings"]) for row in csv.DictReader(table, delimiter="\t")]
    assert [each.count for each in typology(paka_language(1)).languages] == sorted(counts)[::-1]


@pytest.mark.parametrize(
    ("theory", "counts"),
    [
        ("stratal", [111, 136, 60, 25]),
        ("serial", [52, 30, 14, 30]),
        ("two-level", [336, 2104, 6720, 2756]),
    ],
)
def test_rankings_of_the_opacity_languages(theory, counts):
    for name, count in zip(LANGUAGES, counts, strict=True):
        dataset = harmony_language(name, theory)
        forms = {o.input: (o.overt,) for o in dataset.observations}
        assert [each.count for each in typology(dataset).languages if each.forms == forms] == [
            count
        ]


def test_the_lexicon_stays_where_morphemes_are_indexed():
    constraints = {
        "*d": {"markedness": "d"},
        "Ident": {"faithfulness": "d -> t"},
        "Ident-loan": {"faithfulness": "d -> t", "morphemes": ["loan"]},
    }
    description = {"segments": "t d a", "operations": {"o": "d -> t"}, "constraints": constraints}
    morphemes = [Morpheme.described(name, ["ad"]) for name in ("native", "loan")]
    lexicon = WithLexicon(Phonology(description), morphemes)
    found = typology(Dataset(lexicon, (), unheard=("native", "loan")))
    assert {"native": ("at",), "loan": ("ad",)} in [each.forms for each in found.languages]


def test_refusals():
    theory = random_tableaux(np.random.default_rng(0), 110, 60, 3, density=0.1)
    dataset = Dataset(theory, (), unheard=tuple(theory.inputs))
    with pytest.raises(InputError, match="past the limit"):
        typology(dataset)
    with pytest.raises(InputError, match="no inputs"):
        typology(replace(dataset, unheard=()))
    with pytest.raises(InputError, match="no language 0"):
        typology(paka_language(1)).language(0)


def test_the_command_writes_a_language_as_training_data(tmp_path, capsys):
    files = [str(path) for path in write_example("paka", tmp_path)]
    out = str(tmp_path / "language.csv")
    assert main(["typology", *files]) == 0
    assert "Languages: 24." in capsys.readouterr().out
    assert main(["typology", *files, "--out", out]) == 2
    assert main(["typology", *files, "--language", "7", "--out", out, "--json"]) == 0
    (language,) = json.loads(capsys.readouterr().out)["languages"]
    assert {o.input: [o.overt] for o in read(out).observations} == language["forms"]
