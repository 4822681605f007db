"""How names and numbers appear in notes and errors: on one line, and never at great length."""

from collections.abc import Iterable
from itertools import islice


def quoted(name: object) -> str:
    text = " ".join(str(name).split())
    text = "".join(letter if letter.isprintable() else "?" for letter in text[:61])
    return f"'{text[:57]}...'" if len(text) > 60 else f"'{text}'"


def listed(names: Iterable[object], most: int = 8) -> str:
    shown = [quoted(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 or noun.endswith("s") else "s")
