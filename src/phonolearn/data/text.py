"""Users' text: one spelling for what looks the same, and forms as phonologists write them."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

BYTE_ORDER_MARK = "\ufeff"  # without it Excel garbles the IPA in a CSV file
# Unicode's default-ignorable code points, and the mark that ends a DOS file.
_INVISIBLE = re.compile(
    "[\x1a\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
_SPACES = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
# Each group looks alike in most fonts: the keyboard's sign, the IPA's, the Greek, the Cyrillic.
_GROUPS = "gɡ :ː꞉∶ '’ʼˈ′ əǝә ɛεԑ ɑα ɣγ ɸφф βꞵ χꭓ ɩι øØ∅ !ǃ |ǀ -‐‑–− *∗ aа eе oоο pр cс xх iі jј"
_LOOKS = {ord(sign): group[0] for group in _GROUPS.split() for sign in group}


def tidy(text: str) -> str:
    """Text in one Unicode spelling, with plain line ends and spaces, and nothing invisible."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text.replace("\x1a", "")
    return normalize("NFC", _SPACES.sub(" ", _INVISIBLE.sub("", text)))


def typed(texts: str | Iterable[str]) -> tuple[str, ...]:
    """One text or several from an option, spelled as they would be in a file."""
    return tuple(tidy(text).strip() for text in ([texts] if isinstance(texts, str) else texts))


def looks(text: str) -> str:
    """The same for any two texts that differ only in signs that look alike."""
    return text.translate(_LOOKS)


def has_look_alikes(texts: Iterable[str]) -> bool:
    """Whether two signs that look alike both occur."""
    joined = "".join(texts)
    return not joined.isascii() and len(signs := {*joined}) > len({*map(looks, signs)})


def difference(one: str, other: str) -> str:
    """What tells two look-alikes apart."""
    a, b = next(pair for pair in zip(one, other, strict=True) if pair[0] != pair[1])
    return f"The signs {a} (U+{ord(a):04X}) and {b} (U+{ord(b):04X}) look alike, but differ."


def hide(form: str, symbols: Sequence[str]) -> str:
    """What is heard of a form in which `symbols` are hidden structure."""
    form = normalize("NFD", form)  # so that an accent can be hidden too
    for symbol in symbols:
        form = form.replace(normalize("NFD", symbol), "")
    return normalize("NFC", " ".join(form.split()))


def holds(form: str, symbols: Sequence[str]) -> bool:
    return hide(form, symbols) != hide(form, ())


def counted(count: int, noun: str) -> str:
    """As in '1 run' and '2,000 runs'."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def slashed(input: str) -> str:
    """An input as /mip/, unless the user has put it between such signs already."""
    return input if _enclosed(input) else f"/{input}/"


def bracketed(overt: str) -> str:
    return overt if _enclosed(overt) else f"[{overt}]"


def mapping(input: str, overt: str) -> str:
    return f"{slashed(input)} → {bracketed(overt)}"


def _enclosed(form: str) -> bool:
    return len(form) > 1 and form[0] + form[-1] in ("//", "[]", "||")
