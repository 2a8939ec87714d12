from phonolearn.induction.classes import natural_classes
from phonolearn.phonology.description import no_file
from phonolearn.phonology.patterns import Notation
from phonolearn.phonology.segments import Inventory


def test_each_description_picks_out_just_its_members():
    inventory = Inventory(
        {"inventory": "p t k b d ɡ s z ʃ t͡ʃ m n ŋ l r j w a e i o u aː í"}, no_file
    )
    notation, segments = Notation(inventory), [*inventory.segments]
    classes = natural_classes(inventory, segments)
    for own in classes:
        members = [x for n, x in enumerate(segments) if own.members >> n & 1]
        assert notation.members(notation.one(own.text)) == members
    assert {own.text for own in classes[:2]} == {"V", "C"}
    assert {"[+nasal]", "[-voice]", "[+sibilant]", "t͡ʃ"} <= {own.text for own in classes}
