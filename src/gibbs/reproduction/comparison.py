"""A published number beside ours, and the verdict that follows from a stated tolerance."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

COLUMNS = ["item", "published", "computed", "tolerance", "verdict", "note"]


@dataclass(frozen=True)
class Check:
    """`correction` is what the source should have printed, known apart from `computed`."""

    item: str
    published: float
    computed: float
    tolerance: float
    correction: float | None = None
    note: str = ""

    @property
    def verdict(self) -> str:
        if abs(self.computed - self.published) <= self.tolerance:
            return "reproduced"
        if self.correction is not None and abs(self.computed - self.correction) <= self.tolerance:
            return "corrected"
        return "not reproduced"


@dataclass(frozen=True)
class Study:
    """What one stage yields: tidy tables by file stem, and its checks against print."""

    tables: dict[str, pd.DataFrame]
    checks: list[Check] = field(default_factory=list)


def comparison_table(checks: Iterable[Check]) -> pd.DataFrame:
    rows = [[getattr(check, column) for column in COLUMNS] for check in checks]
    return pd.DataFrame(rows, columns=COLUMNS)
