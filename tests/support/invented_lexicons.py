"""Lexicons whose classes, alternations and exceptions are known, made without the library."""

import pandas as pd

COLUMNS = ("nom", "gen", "dat", "pl")
DECLENSIONS = (("", "i", "um", "es"), ("o", "ar", "um", "ane"), ("is", "un", "el", "ora"))
DEVOICED = str.maketrans("bdgz", "ptks")
BACKED = str.maketrans("ie", "ɯa")


def invented_stems(rng, count, finals, vowels="aeiou"):
    found = {}
    while len(found) < count:
        syllables = (
            rng.choice([*"ptkbdgmnslr"]) + rng.choice([*vowels]) for _ in range(rng.integers(2, 4))
        )
        found["".join(syllables) + rng.choice(finals)] = None
    return [*found]


def table(stems, words):
    return pd.DataFrame(words, columns=COLUMNS[: len(words[0])]).assign(
        lexeme=[f"w{n}" for n in range(len(stems))]
    )


def declensions(rng, count):
    """Three arbitrary classes, and final devoicing. Returns the table, stems and classes."""
    stems, classes = (
        invented_stems(rng, count, [*"ptkbdgszmnl"]),
        rng.choice(3, count, p=[0.55, 0.3, 0.15]),
    )
    words = [[stem + x for x in DECLENSIONS[n]] for stem, n in zip(stems, classes, strict=True)]
    return (
        table(stems, [[x[:-1] + x[-1].translate(DEVOICED) for x in row] for row in words]),
        stems,
        classes,
    )


def suppletion(rng, count):
    """One suffix after a vowel, and a quite different one after a consonant."""
    stems = invented_stems(rng, count, ["", "", "", "n", "k", "t", "l"])
    return table(
        stems, [[x, x + ("ra" if x[-1] in "aeiou" else "uni"), x + "mo"] for x in stems]
    ), stems


def harmony(rng, count):
    """Suffixes agree in backness with the stem's last vowel."""
    stems = invented_stems(rng, count, [*"ptkmnls"], "ieɯa")
    suffixes = ("", "in", "e", "ler")
    words = [
        [stem + (x.translate(BACKED) if stem[-2] in "ɯa" else x) for x in suffixes]
        for stem in stems
    ]
    return table(stems, words), stems


def damaged(rng, whole, typos, gaps):
    """At most one fault to a row. Returns the table, the cells with typos, and the hidden forms."""
    found, columns, wrong, hidden = whole.copy(), whole.columns.drop("lexeme"), set(), {}
    for n, row in enumerate(rng.permutation(len(whole))[: typos + gaps]):
        form = whole.loc[row, column := rng.choice(columns)]
        cell = whole.lexeme[row], column
        if n < typos:
            found.loc[row, column] = form[:2] + rng.choice([*"fxh"]) + form[3:]
            wrong.add(cell)
        else:
            found.loc[row, column], hidden[cell] = "", form
    return found, wrong, hidden


def conjugations(rng, count):
    """36 cells of three classes. Stress moves, and some stems break their vowel under it."""
    persons, rows = ("o", "s", "", "mos", "tis", "n"), []
    for n, stem in enumerate(invented_stems(rng, count, [*"ptkbdmnlrs"])):
        theme, breaks = rng.choice([*"aei"], p=[0.7, 0.15, 0.15]), rng.random() < 0.3
        vowel = {"e": "jˈe", "o": "wˈe"}.get(stem[-2] * breaks, "ˈ" + stem[-2])
        strong, row = stem[:-2] + vowel + stem[-1], {"lexeme": f"w{n}"}
        past = stem[:-2] + "ux" if rng.random() < 0.03 else stem
        for k, person in enumerate(persons):
            other, end, weak = "e" if theme == "a" else "a", person * bool(k), k in (3, 4)
            row[f"pres{k}"] = f"{stem}ˈ{theme}{end}" if weak else strong + theme * bool(k) + person
            row[f"subj{k}"] = f"{stem}ˈ{other}{end}" if weak else strong + other + end
            row[f"impf{k}"] = stem + ("ˈaba" if theme == "a" else "ˈia") + end
            row[f"fut{k}"] = f"{stem}{theme}rˈe{end}"
            row[f"cond{k}"] = f"{stem}{theme}rˈia{end}"
            row[f"past{k}"] = past + ("ˈase" if theme == "a" else "jˈese") + end
        rows.append(row)
    return pd.DataFrame(rows)
