"""Theories as plain data in a saved result. Only the classes named here can be rebuilt."""

from pkgutil import resolve_name
from typing import Any

from phonolearn.data.suggestions import unknown
from phonolearn.inference.theory import Theory

_CLASSES = {
    "tableaux": "theories.tableaux:Tableaux",
    "lexicon": "theories.lexicon:WithLexicon",
    "metrical": "theories.metrical:Metrical",
    "phonology": "theories.phonology:Phonology",
    "indexed": "theories.indexed:WithIndices",
    "stress-parameters": "theories.stress_parameters:StressParameters",
    "table": "theories.table:TableTheory",
    "function": "theories.function:FunctionTheory",
}


def theory_to_json(theory: Theory) -> dict[str, Any]:
    """A theory that wraps another holds it under the key `theory`."""
    saved = {"kind": theory.kind, **theory.to_json()}
    return saved | {"theory": theory_to_json(saved["theory"])} if "theory" in saved else saved


def theory_from_json(saved: dict[str, Any]) -> Theory:
    if saved["kind"] not in _CLASSES:
        raise unknown("kind of theory", saved["kind"], _CLASSES)
    if "theory" in saved:
        saved = saved | {"theory": theory_from_json(saved["theory"])}
    return resolve_name(f"phonolearn.{_CLASSES[saved['kind']]}").from_json(saved)
