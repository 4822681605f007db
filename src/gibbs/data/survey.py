"""A survey: counts of named species at named sites."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from gibbs.data.sample import Sample
from gibbs.data.wording import listed, quoted


@dataclass(frozen=True, eq=False)
class Survey:
    """Sparse int64 counts, sites by species; with `presence`, each cell is 0 or 1."""

    counts: csr_array
    sites: tuple[str, ...]
    species: tuple[str, ...]
    presence: bool = False

    @staticmethod
    def from_table(table: Any, layout: str | None = None, **settings: Any) -> "Survey":
        """From a DataFrame, an array or a sparse matrix, with the checks that files get.

        `layout` is "site-by-species", "species-by-site" or "long". `counts`, `columns`, `ignore`
        and `groups` are as in a config. Whatever is left out or merged raises a warning.
        """
        from gibbs.data.frames import read_frame

        return read_frame(table, layout, **settings)

    def sample(self, site: str) -> Sample:
        """One site's sample."""
        self.require_abundances()
        if site not in self._rows:
            raise ValueError(f"there is no site {quoted(site)}; there are {listed(self.sites)}")
        start, stop = self.counts.indptr[self._rows[site] : self._rows[site] + 2]
        return Sample.from_abundances(self.counts.data[start:stop])

    def pooled(self) -> Sample:
        """All sites as one sample."""
        self.require_abundances()
        return Sample.from_abundances(self.counts.sum(axis=0))

    def grouped(self, patterns: Mapping[str, str]) -> "Survey":
        """Pool sites into groups, each with a regular expression that its sites' names contain."""
        names = tuple(map(str, patterns))
        members = np.array([self._matches(str(pattern)) for pattern in patterns.values()], bool)
        members = members.reshape(len(names), len(self.sites))
        for site, groups in zip(self.sites, members.T, strict=True):
            if groups.sum() != 1:
                found = listed(np.array(names)[groups]) or "none"
                raise ValueError(
                    f"site {quoted(site)} must match exactly one of `groups`, but matches {found}"
                )
        for name, sites in zip(names, members, strict=True):
            if not sites.any():
                raise ValueError(f"group {quoted(name)} matches none of {listed(self.sites)}")
        counts = csr_array(members.astype(np.int64)) @ self.counts
        counts.sort_indices()
        return Survey(
            counts.sign() if self.presence else counts, names, self.species, self.presence
        )

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {site: row for row, site in enumerate(self.sites)}

    def _matches(self, pattern: str) -> list[bool]:
        try:
            return [bool(re.search(pattern, site)) for site in self.sites]
        except re.error as error:
            raise ValueError(
                f"{quoted(pattern)} in `groups` is no valid pattern: {error}"
            ) from None

    def require_abundances(self) -> None:
        if self.presence:
            raise ValueError("presence/absence data hold no counts of individuals")
