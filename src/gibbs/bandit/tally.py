"""The few counts a site that strategies decide on, from a whole table or kept up draw by draw."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from gibbs.numerics.arrays import Ints, as_counts


class Tally(NamedTuple):
    """One entry a site. A private species has been seen at that site and at no other."""

    individuals: Ints
    species: Ints
    singletons: Ints
    private_individuals: Ints
    private_species: Ints
    private_singletons: Ints
    absent_species: Ints  # seen elsewhere, but not here
    private_doubletons: Ints
    split_doubletons: Ints  # seen once here, and once in all other sites together

    @classmethod
    def from_counts(cls, counts: csr_array) -> Self:
        """From a table of sites by species, at a cost that follows its non-zero cells."""
        table = csr_array(counts, copy=True)
        if table.ndim != 2 or not table.shape[0]:
            raise ValueError("counts must be a table with one row a site")
        table.sum_duplicates()
        table.eliminate_zeros()
        cells = as_counts(table.data, "counts")
        occupancy = np.bincount(table.indices)
        private = occupancy[table.indices] == 1

        def by_site(values: Ints) -> Ints:
            return np.diff(np.concatenate(([0], np.cumsum(values)))[table.indptr])

        local = (cells, np.ones_like(cells), (cells == 1).astype(np.int64))
        columns = [*map(by_site, local), *(by_site(values * private) for values in local)]
        doubleton = np.bincount(table.indices, cells)[table.indices] == 2
        doubletons = by_site(doubleton * private), by_site(doubleton * ~private)
        return cls._make([*columns, np.count_nonzero(occupancy) - columns[1], *doubletons])


class Ledger:
    """Keeps `tally` up to date as individuals arrive."""

    def __init__(self, sites: int) -> None:
        self.tally = Tally._make(np.zeros((len(Tally._fields), sites), np.int64))
        self._counts: dict[int, dict[int, int]] = {}

    def observe(self, site: int, species: Ints) -> None:
        tally = self.tally
        tally.individuals[site] += len(species)
        for name in species.tolist():
            holders = self._counts.setdefault(name, {})
            self._count_doubleton(holders, -1)
            if site not in holders:
                self._arrive(site, holders)
            holders[site] = count = holders.get(site, 0) + 1
            singleton_change = (count == 1) - (count == 2)
            tally.singletons[site] += singleton_change
            if len(holders) == 1:
                tally.private_individuals[site] += 1
                tally.private_singletons[site] += singleton_change
            self._count_doubleton(holders, 1)

    def _count_doubleton(self, holders: dict[int, int], change: int) -> None:
        """Add or withdraw a species, given its counts by site, if it has two individuals in all."""
        if len(holders) <= 2 and sum(holders.values()) == 2:
            tally = self.tally
            column = tally.private_doubletons if len(holders) == 1 else tally.split_doubletons
            for site in holders:
                column[site] += change

    def _arrive(self, site: int, holders: dict[int, int]) -> None:
        """Record a species' first appearance at `site`, given its counts at the other sites."""
        tally = self.tally
        tally.species[site] += 1
        tally.absent_species[site] -= 1
        if not holders:
            tally.absent_species[:] += 1
            tally.private_species[site] += 1
        elif len(holders) == 1:
            ((owner, count),) = holders.items()
            tally.private_individuals[owner] -= count
            tally.private_species[owner] -= 1
            tally.private_singletons[owner] -= count == 1
