import io
from dataclasses import replace
from itertools import combinations, pairwise
from xml.etree import ElementTree

import awkward
import matplotlib
import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.image import imread
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.text import Text

import phonolearn
from phonolearn.cli import main
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.inference.options import Options
from phonolearn.results.layout import lay_out
from phonolearn.results.order import partial_orders
from phonolearn.results.panels import LONGEST_LABEL, Picture, label
from phonolearn.results.pictures import KINDS
from phonolearn.results.ranking_panels import hasse

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # as for a missing glyph


@pytest.fixture(scope="module")
def devoicing():
    data = phonolearn.example("final-devoicing")
    return phonolearn.learn(data, learner="edl-online", runs=3, seed=1, jobs=1)


def texts(picture):
    return [text.get_text() for text in picture.findobj(Text)]


def noisy_ranking(size, seed):
    options = Options(tuple(f"C{n}" for n in range(size)), ("",), ())
    rng = np.random.default_rng(seed)
    height = rng.normal(0, 3, size)
    odds = height[:, None] - height + rng.normal(0, 1, (size, size))
    p, pairs = np.empty(options.count), np.triu(np.ones((size, size), bool), 1)
    p[options.ranking[0][pairs]] = 1 / (1 + np.exp(-odds[pairs]))
    p[1::2] = 1 - p[::2]
    return ChoiceGrammar(options, p)


@pytest.mark.parametrize(("size", "seed"), [(1, 0), (2, 0), (7, 1), (12, 2), (20, 3)])
def test_a_hasse_diagram_has_each_edge_and_none_meets_a_box(size, seed):
    grammar = noisy_ranking(size, seed)
    order, axes = partial_orders(grammar)[0], Picture.of(hasse(grammar)).axes[0]
    boxes = [p.get_bbox().padded(-0.01) for p in axes.patches if isinstance(p, FancyBboxPatch)]
    names = [text.get_text() for text in axes.texts if text.get_text() in grammar.constraints]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    drawn = set()
    for edge in (patch for patch in axes.patches if isinstance(patch, PathPatch)):
        assert not any(edge.get_path().intersects_bbox(box, filled=False) for box in boxes)
        ends = [
            next(
                name for name, box in zip(names, boxes, strict=True) if box.padded(1).contains(*at)
            )
            for at in edge.get_path().vertices[[0, -1]]
        ]
        drawn.add((*ends, edge.get_linestyle() == "solid"))
    edges = {(*edge[:2], edge in order.sure) for edge in order.sure + order.leaning}
    assert drawn <= edges
    if left_out := edges - drawn:
        paths = networkx.DiGraph([edge[:2] for edge in drawn])
        assert all(sure and networkx.has_path(paths, a, b) for a, b, sure in left_out)
        assert f"Not drawn: {len(left_out)} sure" in " ".join(texts(axes.figure))


@given(st.lists(st.integers(0, 100), min_size=1, max_size=14))
def test_a_tree_is_drawn_without_crossings(parents):
    edges = [(str(parent % n), str(n)) for n, parent in enumerate(parents, 1)]
    x, layer, routes, _ = lay_out({str(n): 30 for n in range(len(parents) + 1)}, edges)
    for (a, b), (c, d) in combinations([s for route in routes for s in pairwise(route)], 2):
        assert layer[a] != layer[c] or (x[a] - x[c]) * (x[b] - x[d]) >= 0


def test_a_large_ranking_says_what_it_leaves_out():
    assert "The highest 40 of 80 constraints." in texts(Picture.of(hasse(noisy_ranking(80, 1))))


def test_the_matrix_is_in_the_learned_order(devoicing):
    axes, grammar = devoicing.plot("matrix").axes[0], devoicing.best.grammar
    rows = [t.get_text() for t in axes.texts if t.get_ha() == "right"]
    assert rows == ["*FinalVoice", "Ident[voice]", "*Voice"]
    a, b = map(grammar.constraints.index, rows[1:])
    assert axes.images[0].get_array()[1, 2] == grammar.pairwise[0, a, b]


def test_a_curve_is_the_mean_over_runs_with_two_standard_errors(devoicing):
    axes = devoicing.plot("word-curves", only="river+PL").axes[0]
    words = devoicing.table("word_trace").query("input == 'river+PL'")
    runs = words.pivot(index="iteration", columns="run", values="predicted").ffill()
    times, mean = axes.lines[0].get_data()
    assert list(times) == list(runs.index)
    assert mean == pytest.approx(runs.mean(axis=1))
    band = axes.collections[0].get_paths()[0].vertices
    lower = [band[band[:, 0] == time, 1].min() for time in times]
    assert lower == pytest.approx((runs.mean(axis=1) - 2 * runs.sem(axis=1)).clip(0))


def test_class_curves_agree_with_the_table(devoicing):
    axes = devoicing.plot("class-curves", run=2, only=["alternating"]).axes[0]
    table = devoicing.table("class_trace").query("run == 2 and `class` == 'alternating'")
    assert axes.lines[0].get_ydata() == pytest.approx(table.accuracy)
    assert not axes.collections


def test_the_lexicon_is_drawn_by_the_values_that_won(devoicing):
    assert {"river[1] = g", "tree[1] = k", "Lexicon over time"} <= {
        *texts(devoicing.plot("values"))
    }


def test_names_stay_text_in_every_format_and_nothing_is_cut_off(tmp_path):
    (tmp_path / "t.tsv").write_text(awkward.TABLE, "utf-8")
    result = phonolearn.learn(tmp_path / "t.tsv", learner="edl-batch", iterations=0, seed=1)
    before = dict(matplotlib.rcParams.copy())
    picture = result.plot("hasse", "matrix", "word-curves", "fit")
    assert {*awkward.CONSTRAINTS, *awkward.INPUTS} <= set(texts(picture))
    assert picture.render("png", dpi=40).startswith(b"\x89PNG")
    assert b"/Type3" not in picture.render("pdf")
    svg = ElementTree.fromstring(picture.render("svg"))
    assert not [element for element in svg.iter() if "script" in element.tag]
    assert dict(matplotlib.rcParams.copy()) == before
    used, whole = picture.get_tightbbox(), picture.bbox_inches
    assert whole.contains(*used.p0)
    assert whole.contains(*used.p1)


def test_long_names_are_shown_whole(tmp_path):
    stem = "Align(Foot, Right, Prosodic Word, Right) in a non-derived environment, for "
    high, low, free, word = (stem + end for end in ("nouns", "verbs", "names", "a word"))
    rows = [("input", "output", "frequency", high, low, free), (word, "a", 1, 0, 1, 0)]
    rows += [(word, "b", 0, 1, 0, 0)]
    (tmp_path / "t.tsv").write_text("\n".join("\t".join(map(str, row)) for row in rows))
    result = phonolearn.learn(tmp_path / "t.tsv", learner="edl-batch", iterations=1, seed=1)
    options = Options((high, low, free), ("",), ())
    p = np.full(options.count, 0.5)
    p[options.ranking[0, 0, 1]], p[options.ranking[0, 1, 0]] = 1, 0
    assert {high, low, f"{free}."} <= set(texts(Picture.of(hasse(ChoiceGrammar(options, p)))))
    picture = result.plot("matrix", "word-curves")
    assert {free, word} <= set(texts(picture))
    for dpi in (75, 110):
        pixels = imread(io.BytesIO(picture.render("png", dpi=dpi)))
        assert pixels[:, :4].min() == pixels[:, -4:].min() == 1


def test_endless_names_are_cut_but_told_apart():
    labels = {label("x" * n + "y" + "x" * (999 - n)) for n in range(1000)}
    assert len(labels) == 1000
    assert max(map(len, labels)) <= LONGEST_LABEL


def test_the_command_draws_each_kind_and_refuses_what_it_cannot(devoicing, tmp_path, capsys):
    replace(devoicing, runs=devoicing.runs[:1]).save(tmp_path)

    def plot(*arguments, out="all.svg"):
        return main(["plot", str(tmp_path), *arguments, "--out", str(tmp_path / out)])

    assert plot(*(kind for kind in KINDS if kind != "weights")) == 0
    assert plot("tableaux", "--only", "river", out="river.tex") == 0
    assert "/nag/" in (tmp_path / "river.tex").read_text("utf-8")
    for arguments, out, message in [
        (["hasse"], "all.svg", "exists already"),
        ([], "a.png", "No picture is named"),
        (["hase"], "a.png", "Did you mean 'hasse'"),
        (["weights"], "a.png", "MaxEnt"),
        (["hasse"], "a.jpg", ".png, .svg or .pdf"),
        (["tableaux"], "a.png", ".tex"),
        (["hasse", "--only", "river"], "a.png", "no effect"),
        (["word-curves", "--only", "rivr"], "a.png", "Did you mean 'river'"),
        (["hasse", "--run", "2"], "a.png", "no run 2"),
    ]:
        assert plot(*arguments, out=out) == 2
        assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("a.*"))
