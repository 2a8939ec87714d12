"""The standard constraints and operations, and the page that lists them."""

from pathlib import Path

import pytest

import phonolearn
from phonolearn import Dataset, InputError, Observation, Phonology
from phonolearn.examples import example_files
from phonolearn.phonology.catalogue import catalogue

ENTRIES = {k: v for group in catalogue()["constraints"].values() for k, v in group.items()}


def marks(name, input, overt=None, gen=None, **more):
    """Of each way from the input to the overt form."""
    description = {"standard": [name], "inventory": "a i m t"} | ({"gen": gen} if gen else {})
    theory = Phonology(description | more)
    tableau = theory.step(theory.start(input)).listed()
    return sorted(
        {tableau.violations[n, 0] for n in tableau.parses[overt or input.replace("+", "")]}
    )


@pytest.mark.parametrize("title", ENTRIES)
def test_each_entry_reads_under_all_its_names_and_is_documented(title):
    page = (Path(__file__).parents[2] / "docs/catalogue.md").read_text("utf-8")
    entry = ENTRIES[title]
    for name in (title, *entry.get("also", ())):
        name = name.replace("$F", "voice").replace("$X", "nasal").replace("$T", "C")
        theory = Phonology({"standard": [name]})
        assert theory.step(theory.start("tan")).size > 0
    if "says" in entry:
        row = next(x for x in page.splitlines() if x.startswith(f"| `{title.replace('$', '')}`"))
        assert entry["says"] in row
        assert entry["source"] in row


@pytest.mark.parametrize(
    ("name", "word", "expected"),
    [
        ("Agree(voice)", "abtandza", 1),
        ("agree(VOI)", "abtandza", 1),
        ("Agree(place)", "anpankaltamba", 2),
        ("Agree(nasal)", "anpannata", 1),
        ("Agree(back)", "kitunil", 2),
        ("Agree(ATR)", "tɛki", 1),
        ("Harmony(anterior, sibilant)", "ʃatasa", 1),
        ("OCP(labial, C)", "papamat", 2),
        ("OCP(place)", "tadaka", 1),
        ("*NC̥", "antanda", 1),
        ("*ŋ", "ŋaŋ", 2),
        ("*[+high, +round]", "tuti", 1),
        ("*Final(obstruent)", "tat", 1),
        ("*Intervocalic(stop)", "tatasa", 1),
        ("*CCC", "tkatkta", 2),
        ("Align-R(H)", "tátatáta", 4),
        ("Align-L(H)", "tátatáta", 2),
        ("MinimalWord", "tak", 1),
        ("*CC&*NT", "antasta", 1),
    ],
)
def test_markedness(name, word, expected):
    assert marks(name, word) == [expected]


@pytest.mark.parametrize(
    ("name", "input", "overt", "gen", "expected"),
    [
        ("Ident", "da", "ta", "change", [1]),
        ("Ident", "pi", "mi", "change", [4]),
        ("Ident", "taː", "ta", "length", [1]),
        ("Ident(place)", "na", "ma", "change", [1]),
        ("Ident(+nasal)", "mat", "tam", "change", [1]),
        ("Ident-onset(voice)", "dad", "tat", "d -> t", [1]),
        ("Ident(voice)-initial", "dada", "tata", "d -> t", [1]),
        ("Ident-root(voice)", "dad+da", "tatta", "d -> t", [2]),
        ("Ident-affix(voice)", "dad+da", "tatta", "d -> t", [1]),
        ("Max-V", "tai", "t", "deletion", [2]),
        ("Max-IO", "tai", "a", "deletion", [2]),
        ("Max-onset", "tam", "a", "deletion", [1]),
        ("Dep-C", "a", "tai", "insertion", [1]),
        ("Contiguity", "tami", "ti", "deletion", [1]),
        ("Contiguity", "tami", "ta", "deletion", [0]),
        ("Contiguity", "tam+da", "tada", "deletion", [0]),
        ("Contiguity", "tm", "tim", "insertion", [1]),
        ("Contiguity", "t+da", "tida", "∅ -> i", [0]),
        ("Anchor-R", "tam", "ta", "deletion", [1]),
        ("Linearity", "atma", "amta", "metathesis", [1]),
        ("Linearity", "at+da", "adta", "metathesis", [1]),
        ("Linearity-root", "at+da", "adta", "metathesis", [0]),
        ("Uniformity", "anpa", "ama", "coalescence", [1]),
        ("Max", "anpa", "ama", "coalescence", [0]),
        ("Ident(place)", "anta", "ama", "coalescence", [2]),
        ("Ident(stress)", "ˈtata", "taˈta", None, [2]),
        ("Max(accent)", "ˈtata", "ta", "deletion", [0, 1]),
        ("Ident-stressed(low)", "tata", "ˈtiti", "a -> i", [1]),
    ],
)
def test_faithfulness(name, input, overt, gen, expected):
    more = {"affixes": "da"} | ({"stress": "none"} if name == "Max(accent)" else {})
    assert marks(name, input, overt, gen, **more) == expected


@pytest.mark.parametrize(
    ("domain", "expected"), [("segment", 0), ("syllable", 1), ("morpheme", 2), ("word", 1)]
)
def test_a_conjunction_is_local_to_its_domain(domain, expected):
    own = {"Both": {"conjunction": ["*VoicedObstruent", "*(nasal)"], "domain": domain}}
    theory = Phonology({"constraints": own, "syllables": "fixed"})
    assert theory.step(theory.start("dan+tamagi")).listed().violations.tolist() == [[expected]]


def test_a_constraint_conjoined_with_itself_needs_two_violations():
    own = {"Twice": {"conjunction": ["*VoicedObstruent"] * 2, "domain": "morpheme"}}
    theory = Phonology({"constraints": own})
    counts = [theory.step(theory.start(x)).violations[0, 0] for x in ("da+ga", "daga", "dabaga")]
    assert counts == [0, 1, 1]


def test_free_gen_swaps_and_merges_only_if_a_constraint_counts_that():
    words = (Observation("tp", "pt"),)
    base = {"gen": "free", "standard": ["Max", "Dep", "Ident"], "constraints": {"X": "t p"}}
    assert not phonolearn.solve(Dataset(Phonology(base), words)).consistent
    swapping = Phonology(base | {"standard": [*base["standard"], "Linearity"]})
    forced = phonolearn.solve(Dataset(swapping, words)).forced.conditions
    assert {str(own) for own in forced} >= {"X ≫ Linearity", "Ident ≫ Linearity"}


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"standard": ["NoKoda"]}, "Did you mean 'NoCoda'"),
        ({"standard": ["Agree"]}, r"It is written Agree\(F\)"),
        ({"standard": ["Ident(vioce)"]}, "Did you mean 'voice'"),
        ({"standard": ["Onset-root"]}, "cannot take one"),
        ({"standard": ["Max", "Max"]}, "given twice"),
        ({"standard": ["Max&Dep&Onset"]}, "cannot be conjoined"),
        ({"standard": ["Max"], "gen": "fre"}, "Did you mean 'free'"),
    ],
)
def test_a_bad_name_is_explained(description, message):
    with pytest.raises(InputError, match=message):
        Phonology(description)


@pytest.mark.parametrize(
    ("name", "new", "expected"),
    [
        ("turkish", "ɡønyd+PL+GEN", "ɡønytlerin"),
        ("yawelmani", "suɡn+NONFUT", "suɡunhun"),
        ("lardil", "karawuku", "karawu"),
        ("indonesian", "ACT+tari", "mənari"),
        ("palauan", "kilom+FUT", "kəˈloməl"),
        ("tone-shift", "INF+kál+APPL+FV", "okukalíra"),
    ],
)
def test_the_examples_are_short_and_learned(name, new, expected):
    theory = next(path for path in example_files(name) if path.suffix == ".toml").read_text("utf-8")
    dataset = phonolearn.example(name)
    assert len(theory.splitlines()) <= 15
    assert not any(any(rule.context) for rule in dataset.theory.theory.system.operations)
    result = phonolearn.learn(dataset, seed=1)
    assert result.best.success
    assert phonolearn.predict(result, inputs=[new]).predictions[0].overt == expected
