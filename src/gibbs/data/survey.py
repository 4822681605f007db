"""A survey: counts of named species at named sites."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from gibbs.data.sample import Sample


@dataclass(frozen=True, eq=False)
class Survey:
    """Sparse int64 counts, sites by species; with `presence`, each cell is 0 or 1."""

    counts: csr_array
    sites: tuple[str, ...]
    species: tuple[str, ...]
    presence: bool = False

    def sample(self, site: str) -> Sample:
        """One site's sample."""
        row = self.sites.index(site)
        start, stop = self.counts.indptr[row : row + 2]
        return Sample.from_abundances(self.counts.data[start:stop])

    def pooled(self) -> Sample:
        """All sites as one sample."""
        return Sample.from_abundances(self.counts.sum(axis=0))
