"""The sizes beyond which input is refused."""

MAX_FILES = 100_000
MAX_TEXT_BYTES = 8 * 10**9
MAX_LINE_CHARACTERS = 10**8
MAX_CELLS = 10**9
MAX_WORKBOOK_CELLS = 10**8
MAX_SITES = 100_000
MAX_COMPARED_SITES = 20_000


def check_limit(where: object, size: int, limit: int, unit: str, fix: str) -> None:
    if size > limit:
        raise ValueError(f"{where}: more than the limit of {limit:,} {unit}; {fix}")
