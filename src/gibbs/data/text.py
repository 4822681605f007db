"""Opening a delimited text file, compressed or not, and splitting its lines into cells."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from gibbs.data.limits import MAX_LINE_CHARACTERS, MAX_TEXT_BYTES, check_limit
from gibbs.data.vocabulary import FEATURE_TABLE, SPECIES, key

OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
BLOCK_CHARACTERS = 2**23
HEAD_ROWS = 100
SPACED = re.compile(r"^(?!.*[\t;,|])(?=.* )(.* )?[0-9][0-9.e+-]*( |$)")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
        opener = next((call for magic, call in OPENERS.items() if start.startswith(magic)), open)
        with opener(path, "rb") as file:
            yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"{path}: cannot be read ({error}); copy or export it again") from None


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    separator: str = "\t"

    @classmethod
    def open(cls, path: Path) -> Self:
        from charset_normalizer import from_bytes

        with open_bytes(path) as file:
            start = file.read(2**16)
            if len(start) == 2**16:
                # End the sample between two characters.
                start = re.sub(rb"(?s)^((?:....)*...[\x00-\x7f]).*", rb"\1", start)
        readings = from_bytes(start, cp_isolation=ENCODINGS, threshold=10)
        # Text that is valid UTF-8 is UTF-8, however odd its names look to the detector.
        match = min(
            readings, key=lambda one: ("\0" in str(one), one.encoding != "utf_8"), default=None
        )
        if match is None or "\0" in str(match):
            raise ValueError(f"{path}: is not text, a workbook or BIOM; export it as CSV")
        encoding = "utf_8" if match.encoding == "ascii" else match.encoding
        lines = cls(path, encoding).head_lines()
        return cls(path, encoding, _separator(lines))

    def blocks(self, size: int = BLOCK_CHARACTERS) -> Iterator[str]:
        """The text, in pieces that end with a line and outside quotes."""
        fix = "split it, or give frequency counts"
        check_limit(self.path, self.path.stat().st_size, MAX_TEXT_BYTES, "bytes", fix)
        with open_bytes(self.path) as file:
            text = io.TextIOWrapper(file, self.encoding, errors="backslashreplace")
            while block := text.read(size):
                rest = text.readline(MAX_LINE_CHARACTERS + 1)
                check_limit(self.path, len(rest), MAX_LINE_CHARACTERS, "characters a line", fix)
                check_limit(self.path, file.tell(), MAX_TEXT_BYTES, "bytes", fix)
                block += rest
                if block.count('"') % 2:
                    block += _rest_of_quote(text)
                yield block.replace("\ufeff", "").removesuffix("\n")

    def head_lines(self) -> list[str]:
        """Enough of the first lines to find the header and see some rows."""
        lines: list[str] = []
        rows = characters = 0
        for block in self.blocks(2**14):
            for line in block.split("\n"):
                lines.append(line)
                rows += bool(line.strip(" \t,;")) and not line.startswith("#")
                characters += len(line) + 1
                if rows >= HEAD_ROWS or (characters > 2**20 and (rows >= 10 or len(lines) > 1e4)):
                    return lines
        return lines

    def split(
        self, lines: Iterable[str], first_row: int = 1, strict: bool = True
    ) -> list[list[str]]:
        """The cells of each line."""
        if self.separator == " ":
            lines = (line.strip().replace("\t", " ") for line in lines)
        after_quote = re.compile(f'" +(?=[{self.separator}]|$)' if self.separator != " " else '"$')
        reader = csv.reader(
            (after_quote.sub('"', line) + "\n" for line in lines),
            delimiter=self.separator,
            skipinitialspace=True,
            strict=strict,
        )
        rows: list[list[str]] = []
        try:
            rows.extend(reader)
        except csv.Error as error:
            raise ValueError(
                f"{self.path}, row {first_row + len(rows)}: has a stray or unclosed quote "
                f"({error}); remove it"
            ) from None
        return rows


def _rest_of_quote(text: IO[str]) -> str:
    """The further lines of a quoted cell; a lone quote, such as an inch mark, has no end."""
    lines: list[str] = []
    while len(lines) < 100 and (line := text.readline(MAX_LINE_CHARACTERS)):
        lines.append(line)
        if line.count('"') % 2:
            break
    return "".join(lines)


def _separator(lines: list[str]) -> str:
    """The separator of the rows; a table of one column gets a tab, which names never hold."""
    rows = [
        line for line in lines if line.strip() and (line[0] != "#" or FEATURE_TABLE.match(line))
    ][:30]
    # The detector need not see into quotes or long sequences, nor guess at other quote marks.
    masked = (re.sub(r'"[^"]*"', "0", row[:20_000]).strip(" ") for row in rows)
    sample = [re.sub(r"""[A-Za-z]{20,}|['"~\\/@]""", "x", row)[:300] for row in masked]
    text = "\n".join(sample)
    marks = [mark for mark in "\t;,|" if mark in text]
    # Names may hold any other mark, as a taxonomy holds semicolons, but they hold no tabs.
    if 2 * sum(bool(re.search(r"[^,;]\t.", row)) for row in sample) > len(sample):
        marks = ["\t"]
    # Spaces also stand within names, so they can separate only lines that hold numbers or quotes.
    spaced = sum(bool(SPACED.search(row)) for row in sample[len(sample) // 2 :])
    if 4 * spaced > len(sample) > 0 and key(sample[0]) not in SPECIES:
        marks.append(" ")
    if not marks or (len(marks) == 1 and 2 * sum(marks[0] in row for row in sample) > len(sample)):
        return marks[0] if marks else "\t"

    from clevercsv import Detector

    dialect = Detector().detect(text, delimiters=marks, method="consistency")
    return (dialect and dialect.delimiter) or "\t"
