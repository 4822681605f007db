"""How names are spelt, and how they appear in notes and errors: on one line, and briefly."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

INVISIBLE = re.compile("[\u200b\ufeff]")
SPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def tidy(text: str) -> str:
    """Spell alike what looks alike: one kind of space, and one code for each accented letter."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return SPACE.sub(" ", unicodedata.normalize("NFC", INVISIBLE.sub("", text))).strip()


def quoted(name: object) -> str:
    text = tidy(str(name))
    text = "".join(letter if letter.isprintable() else "?" for letter in text[:61])
    return f"'{text[:57]}...'" if len(text) > 60 else f"'{text}'"


def listed(names: Iterable[object], most: int = 8) -> str:
    shown = [quoted(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 or noun.endswith("s") else "s")
