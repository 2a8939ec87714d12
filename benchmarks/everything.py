"""Every feature through Python, the command line and the web page, on a small and a large input.

    python benchmarks/everything.py [FEATURE ...]

Times are seconds on the clock. Python's leave out imports and loading the kernels; the command
line's are whole processes. The page's start at the click. The large inputs are invented at random.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from analysis import random_problem
from lexicon import DESCRIPTION, large_language
from whole_words import HARMONY, SYLLABLES, harmony, long_words

import phonolearn
from phonolearn.replications.parameters import stress_system

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
import browsing

SIZES = ("small", "large")
THEORY = f"""segments = "{DESCRIPTION["segments"]}"
[features]
voice = {{ "+" = "b d g", "-" = "p t k" }}
[operations]
voicing = "{{p,t,k}} <-> {{b,d,g}}"
[constraints]
"*FinalVoice" = "[+voice] #"
"*Voice" = "[+voice]"
Ident = {{ ident = "voice" }}
"""


def write_inputs(folder):
    """{kind of data: (small folder, large folder)}"""
    rng = np.random.default_rng(11)

    def example(name, *first_lines):
        place = folder / "-".join([name, str(len(first_lines))])
        phonolearn.write_example(name, place)
        if first_lines:
            theory = place / "theory.toml"
            theory.write_text("\n".join([*first_lines, theory.read_text("utf-8")]), "utf-8")
        return place

    def large(name, theory, heading, words):
        (folder / name).mkdir()
        (folder / name / "theory.toml").write_text(theory, "utf-8")
        (folder / name / "words.csv").write_text(
            "\n".join([heading, *(",".join(w[:2]) for w in words)]), "utf-8"
        )
        return folder / name

    def table(name, *shape):
        phonolearn.convert(random_problem(rng, *shape), to="table", out=folder / name / "table.csv")
        return folder / name

    paradigms = large_language(rng, stems=300, words=1_000)
    unsegmented = [overt.replace("+", "") for _, overt, *_ in paradigms]
    voiced = [
        (w[:-1] + w[-1].translate(str.maketrans("ptk", "bdg")), w)
        for w in dict.fromkeys(unsegmented)
    ]
    inputs = {
        "tableaux": (example("hidden-feet"), table("tableaux", 12, 2_000, 12, 0.4)),
        "few constraints": (folder / "hidden-feet-0", table("few", 7, 500, 12, 0.4)),
        "feet": (
            example("stress"),
            large(
                "feet",
                'theory = "metrical"',
                "input,overt",
                phonolearn.stress_language(87).observations,
            ),
        ),
        "lexicon": (
            example("final-devoicing"),
            large("lexicon", THEORY, "morphemes,overt", paradigms),
        ),
        "parameters": (
            example("stress-parameters"),
            large(
                "parameters",
                'theory = "stress-parameters"',
                "input,overt",
                stress_system(200).observations,
            ),
        ),
    }
    for framework, small in (
        ("serial", example("counterbleeding")),
        ("stratal", example("final-devoicing", 'framework = "stratal"')),
    ):
        theory = f'framework = "{framework}"\n{THEORY}'
        inputs[framework] = small, large(framework, theory, "input,overt", voiced)
    for name, theory, texts in (
        ("whole words", SYLLABLES, [long_words(rng, count, 10, 30) for count in (10, 2_000)]),
        ("harmony", HARMONY, [harmony(rng, count) for count in (8, 100)]),
    ):
        inputs[name] = [large(f"{name}{n}", theory, text, []) for n, text in enumerate(texts)]
    return inputs


def timed(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def command(*arguments):
    line = [sys.executable, "-m", "phonolearn", *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def press(visitor):
    visitor.click("#run")
    assert not visitor.get("main .error")


def features(inputs, saved):
    """Each feature's name, and a function from a size to its call, command and page steps."""

    def learning(kind, learner="edl-plus"):
        def jobs(size):
            data = inputs[kind][size]
            return (
                lambda: phonolearn.learn(data, learner=learner, seed=1),
                command("learn", data, "--learner", learner, "--seed", 1),
                (data, lambda visitor: visitor.choose("learn", learner=learner, seed=1), press),
            )

        return jobs

    def analysing(name, kind="tableaux"):
        def jobs(size):
            data = inputs[kind][size]
            page = (data, lambda visitor: visitor.choose(name), None if name == "check" else press)
            return lambda: getattr(phonolearn, name)(data), command(name, data), page

        return jobs

    def result(size):
        if not (saved / SIZES[size]).exists():
            phonolearn.learn(inputs["tableaux"][size], seed=1).save(saved / SIZES[size])
        return saved / SIZES[size], phonolearn.load(saved / SIZES[size]), inputs["tableaux"][size]

    def predicting(size):
        path, loaded, data = result(size)

        def prepare(visitor):
            visitor.run("learn", seed=1)
            visitor.fill("#role-1", "New words")
            visitor.choose("predict")

        page = data, prepare, press
        return lambda: phonolearn.predict(loaded, data), command("predict", path, data), page

    def plotting(size):
        (path, loaded, _), out = result(size), saved / "plot.png"
        return (
            lambda: loaded.plot("hasse", "word-curves").save(out, overwrite=True),
            command("plot", path, "hasse", "word-curves", "--out", out, "--overwrite"),
            None,
        )

    def reporting(size):
        data, out = inputs["tableaux"][size], saved / "report"

        def prepare(visitor):
            visitor.run("learn", seed=1)
            visitor.open("Save")

        return (
            lambda: phonolearn.learn(data, seed=1).save(out, overwrite=True),
            command("learn", data, "--seed", 1, "--out", out, "--overwrite"),
            (data, prepare, lambda visitor: visitor.download("report.html")),
        )

    yield "start-up", lambda size: (None, None if size else command("--help"), None)
    yield "read", lambda size: (lambda: phonolearn.read(inputs["tableaux"][size]), None, None)
    yield "check", analysing("check")
    for learner in ("edl-plus", "edl-batch", "edl-online", "gla", "edcd", "maxent", "random"):
        yield learner, learning("tableaux", learner)
    yield "npl", learning("parameters", "npl")
    for kind in ("feet", "lexicon", "serial", "stratal", "parameters", "whole words", "harmony"):
        yield kind, learning(kind)
    yield "solve", analysing("solve")
    yield "typology", analysing("typology", "few constraints")
    yield "predict", predicting
    yield "plot", plotting
    yield "report", reporting


def on_the_page(browser, address, data, prepare, step):
    """The time of `step`; without one, of the upload and its check."""
    visitor = browsing.Visitor(browser, address)
    seconds = timed(lambda: visitor.upload(*sorted(data.iterdir())))
    if step:
        prepare(visitor)
        seconds = timed(lambda: step(visitor))
    visitor.page.close()
    return seconds


def main(folder, only):
    print(
        "| Feature | Python, small | large | Command, small | large | Page, small | large |\n|---|"
        + "--:|" * 6
    )
    with browsing.launched("chromium") as browser, browsing.served() as address:
        for name, jobs in features(write_inputs(folder), folder / "saved"):
            if only and name not in only:
                continue
            python, line, page = zip(jobs(0), jobs(1), strict=True)
            if python[0]:
                python[0]()
            times = [job and timed(job) for job in (*python, *line)]
            times += [steps and on_the_page(browser, address, *steps) for steps in page]
            cells = ["" if t is None else f"{t:.2g}" if t < 10 else f"{t:.0f}" for t in times]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), sys.argv[1:])
