"""The standard constraints and operations, by name. `catalogue.toml` defines them."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from itertools import product
from pathlib import Path
from string import Template
from typing import Any

from phonolearn.data.suggestions import suggest, unknown
from phonolearn.errors import error
from phonolearn.phonology import ipa
from phonolearn.phonology.constraints import FAITHFULNESS, Definition
from phonolearn.phonology.description import texts
from phonolearn.phonology.prosody import PLACE_FEATURES
from phonolearn.phonology.segments import Inventory, decomposed

ABOUT = ("says", "source", "also")
"""The keys of an entry that are not part of its definition."""
_NAME = re.compile(r"([^(\[]+)(?:[(\[](.+)[)\]])?(-\w+)?")
_ARGUMENT = re.compile(r"\[([^\[\]]*)\]|([^\s,\[\]]+)")


@cache
def catalogue() -> Mapping[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def _entries() -> dict[str, list[tuple[list[str], Mapping[str, Any]]]]:
    """By folded name: each entry that has it, with its arguments, the most particular first."""
    entries: dict[str, list[tuple[list[str], Mapping[str, Any]]]] = {}
    for group in catalogue()["constraints"].values():
        for title, entry in group.items():
            for name in (title, *entry.get("also", ())):
                head, arguments, _ = _parts(name)
                entries.setdefault(_folded(head), []).append((arguments, entry))
    for of_name in entries.values():
        of_name.sort(key=lambda pair: sum(x.startswith("$") for x in pair[0]))
    return entries


def _folded(name: str) -> str:
    return re.sub(r"[-\s_]io\b|^io-|[-\s_]", "", decomposed(name).casefold())


def _parts(name: str) -> tuple[str, list[str], str]:
    parts = _NAME.fullmatch(name.strip())
    head, inside, tail = parts.groups("") if parts else (name, "", "")
    inside = f"[{inside}]" if name.strip()[len(head) :].startswith("[") else inside
    return head, [a or b for a, b in _ARGUMENT.findall(inside)], tail


def standard_constraint(name: str, inventory: Inventory) -> Definition:
    """Such as `NoCoda`, `Ident-onset(voice)` or `NoCoda&*VoicedObstruent`."""

    def named(other: str) -> Definition:
        return standard_constraint(other, inventory)

    if "&" in name:
        return Definition.read({"conjunction": name.split("&")}, named)
    entry, given, positions = _resolved(name, inventory)
    filled = {key: _filled(value, given) for key, value in entry.items() if key not in ABOUT}
    definition = Definition.read(filled, named)._replace(standard=True)
    for position in positions:
        definition = _in_position(definition, name, catalogue()["positions"][position])
    return definition


def says(name: str, inventory: Inventory) -> str:
    """What a standard constraint marks, in words."""
    if "&" in name:
        return "each segment that violates both"
    entry, given, positions = _resolved(name, inventory)
    if "says" not in entry or entry["says"].startswith("the same"):
        return " ".join(_filled(texts(entry.get("copy") or entry["markedness"]), given))
    words = {k: x if k == "F" or x.isalpha() else f"[{x}]" for k, x in given.items()}
    plain = re.sub(r"\b([FXT])s?\b", lambda slot: words[slot[1]], entry["says"].split(";")[0])
    return ", ".join(
        [plain.split(", apart")[0], *(catalogue()["positions"][x]["says"] for x in positions)]
    )


def _resolved(
    name: str, inventory: Inventory
) -> tuple[Mapping[str, Any], dict[str, str], list[str]]:
    """Its entry, what fills that in, and its positions."""
    head, arguments, tail = _parts(name)
    head, positions = head + tail, []
    if head[:1] == "*" and inventory.has(inventory.typed(head[1:])) and not arguments:
        head, arguments = "*", [head[1:]]
    while not (entry := _entry(head, arguments, inventory)):
        head, _, suffix = head.rpartition("-")
        if suffix in ("C", "V") and not arguments:
            arguments = [suffix]
        elif head and suffix.casefold() in catalogue()["positions"]:
            positions.append(suffix.casefold())
        else:
            raise _unknown(name)
    return *entry, positions


def _entry(
    head: str, arguments: list[str], inventory: Inventory
) -> tuple[Mapping[str, Any], dict[str, str]] | None:
    for wanted, entry in _entries().get(_folded(head), ()):
        if len(wanted) != len(arguments):
            continue
        given = {}
        for placeholder, argument in zip(wanted, arguments, strict=True):
            if placeholder == "$F":
                given["F"] = argument
            elif placeholder[1:] == "$F" and argument[0].replace("−", "-") == placeholder[0]:
                given["F"] = argument[1:]
            elif placeholder.startswith("$"):
                given[placeholder[1:]] = _as_class(argument, inventory)
            elif placeholder not in (argument, _full(argument)) or (
                placeholder in PLACE_FEATURES and placeholder in inventory.features
            ):
                break
        else:
            if given.get("F", " ")[0] not in "+-−":
                return entry, given
    return None


def _full(feature: str) -> str:
    return ipa.SHORT_NAMES.get(feature.casefold(), feature.casefold())


def _filled(value: Any, given: Mapping[str, str]) -> Any:
    return (
        [Template(pattern).substitute(given) for pattern in value]
        if isinstance(value, list)
        else (Template(value).substitute(given))
    )


def _as_class(argument: str, inventory: Inventory) -> str:
    """What stands for it inside a bundle. The name of a feature means that it is +."""
    if argument in inventory.classes:
        return argument
    full = _full(argument)
    is_feature = argument in inventory.features or full in (*ipa.FEATURES, *PLACE_FEATURES)
    return f"+{argument}" if is_feature else catalogue()["classes"].get(full, argument)


def _in_position(definition: Definition, name: str, position: Mapping[str, Any]) -> Definition:
    if definition.type not in FAITHFULNESS:
        message = f"'{name}' gives a position to a constraint that cannot take one."
        raise error("bad-constraint", message, "Positions go with Max, Dep, Ident and their kin.")
    limits = position.get(definition.type, position)
    options = dict(definition.options)
    if "position" in limits:
        options["position"] = [limits["position"], *texts(options.get("position", "[]"))]
    if "context" in limits:
        if "context" in options:
            raise error("bad-constraint", f"'{name}' has two contexts.", "Write it out yourself.")
        options["context"] = limits["context"]
    return definition._replace(options=options)


def _unknown(name: str) -> Exception:
    titles = [t.replace("$", "") for group in catalogue()["constraints"].values() for t in group]
    same = [title for title in titles if _folded(_parts(title)[0]) == _folded(_parts(name)[0])]
    remedy = f"It is written {' or '.join(same)}." if same else suggest(name, titles)
    remedy += " docs/catalogue.md lists them, and you can write your own under [constraints]."
    return error("unknown-constraint", f"The catalogue has no constraint '{name}'.", remedy.strip())


def standard_operations(name: str) -> list[str]:
    """The rules of an operation such as `deletion`; a rule stands for itself."""
    operations = catalogue()["operations"]
    if re.search("->|→|↔", name):
        return [name]
    if name.casefold() not in operations:
        raise unknown("operation", name, operations)
    return texts(operations[name.casefold()]["rules"])


def instances(inventory: Inventory, *, stress: bool) -> list[str]:
    """The names of the constraints that could matter to an inventory, the plainest first."""
    segments = inventory.segments
    varying = [
        x for x in ipa.FEATURES if len({inventory.value(x, s) for s in segments} - {None}) > 1
    ]
    features = [x for x in varying if x not in ipa.DERIVED or x == "place"]
    binary = [x for x in varying if ipa.FEATURES[x] == ("+", "-")]
    classes = ["V", "C", *(x for x in catalogue()["classes"] if x not in ("vowel", "consonant"))]
    fillers = {"$F": features, "$X": [*classes, *binary], "$T": ["V", "C"]}
    names: list[tuple[int, str]] = []
    for title, group in catalogue()["constraints"].items():
        for name, entry in group.items() if stress or "stress" not in title else ():
            slots = re.findall(r"\$\w", name)
            if "says" not in entry or ("tress" in name + entry["says"] and not stress):
                continue
            ranges = [fillers[x][: 2 if n else None] for n, x in enumerate(slots)]
            if re.search(r"[+-]\$F", name):
                ranges = [[x for x in features if x in binary]]
            for filled in product(*ranges):
                given = {slot[1]: x for slot, x in zip(slots, filled, strict=True)}
                names.append((len(slots), Template(name).substitute(given)))
    for position in ("root", "affix", "onset", "initial", *(["stressed"] if stress else [])):
        names += [(1, f"{head}-{position}") for head in ("Max", "Dep", "Ident")]
        names += [(2, f"Ident-{position}({x})") for x in features]
    return [*dict.fromkeys(name for _, name in sorted(names, key=lambda sized: sized[0]))]
