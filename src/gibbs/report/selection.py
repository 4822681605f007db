"""The rows of a data set's tables that its figures and sentences speak of."""

from collections.abc import Mapping

import pandas as pd

from gibbs.data.dataset import POOLED


def answered(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table[table[column].notna()]


def separate_sites(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.site != POOLED]


def lead_name(tables: Mapping[str, pd.DataFrame]) -> str:
    """The pool of all sites or, where sites cannot be pooled, the first that has a forecast."""
    curve = tables["curve"]
    return str([*answered(curve, "species").site, *curve.site][0])


def lead_site(tables: Mapping[str, pd.DataFrame], stem: str, column: str = "site") -> pd.DataFrame:
    """The leading site's rows that have a value in `column`."""
    table = tables[stem]
    return answered(table[table.site == lead_name(tables)], column)
