"""A data set as it was read: its counts, what was left out, and where it came from."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from gibbs.data.sample import Sample
from gibbs.data.survey import Survey
from gibbs.data.wording import quoted

POOLED = "(pooled)"
FORMAT_VERSION = 1


class Source(NamedTuple):
    path: str
    sha256: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """A survey or, where species have no identities, one sample a site."""

    content: Survey | Mapping[str, Sample]
    notes: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()

    @property
    def survey(self) -> Survey | None:
        return self.content if isinstance(self.content, Survey) else None

    @property
    def sites(self) -> tuple[str, ...]:
        return self.content.sites if isinstance(self.content, Survey) else tuple(self.content)

    @property
    def presence(self) -> bool:
        return isinstance(self.content, Survey) and self.content.presence

    def sample(self, site: str) -> Sample:
        """One site's sample."""
        if isinstance(self.content, Survey):
            return self.content.sample(site)
        if site not in self.content:
            raise ValueError(f"there is no site {quoted(site)}")
        return self.content[site]

    def pooled(self) -> Sample:
        """All sites as one sample."""
        if isinstance(self.content, Survey):
            return self.content.pooled()
        if len(self.content) > 1:
            raise ValueError("the files name no species, so their sites cannot be pooled")
        return self.content[self.sites[0]]

    def save(self, path: str | PathLike[str]) -> None:
        """Write an .npz file; equal data sets give equal bytes."""
        if isinstance(self.content, Survey):
            counts, species = self.content.counts, self.content.species
            columns, values, starts = counts.indices, counts.data, counts.indptr
        else:
            samples, species = self.content.values(), None
            columns = np.concatenate([sample.frequencies for sample in samples])
            values = np.concatenate([sample.counts for sample in samples])
            starts = np.cumsum([0, *(len(sample.counts) for sample in samples)])
        text = {
            "version": FORMAT_VERSION,
            "sites": self.sites,
            "species": species,
            "presence": self.presence,
            "notes": self.notes,
            "sources": self.sources,
        }
        encoded = np.frombuffer(json.dumps(text).encode(), dtype=np.uint8)
        with open(path, "wb") as file:
            np.savez(file, text=encoded, columns=columns, values=values, starts=starts)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote."""
        with np.load(path, allow_pickle=False) as stored:
            text = json.loads(stored["text"].tobytes())
            if text["version"] != FORMAT_VERSION:
                raise ValueError(f"{path} was saved by another version of gibbs; delete it")
            columns, values, starts = stored["columns"], stored["values"], stored["starts"]
        sites = tuple(text["sites"])
        content: Survey | dict[str, Sample]
        if text["species"] is None:
            spans = map(slice, starts[:-1], starts[1:])
            content = {
                site: Sample(columns[span], values[span])
                for site, span in zip(sites, spans, strict=True)
            }
        else:
            species = tuple(text["species"])
            counts = csr_array((values, columns, starts), shape=(len(sites), len(species)))
            content = Survey(counts, sites, species, text["presence"])
        return cls(content, tuple(text["notes"]), tuple(Source(*row) for row in text["sources"]))


def as_dataset(data: Dataset | Survey | Sample) -> Dataset:
    if isinstance(data, Sample):
        return Dataset({POOLED: data})
    return data if isinstance(data, Dataset) else Dataset(as_survey(data))


def as_survey(data: Dataset | Survey) -> Survey:
    survey = data.survey if isinstance(data, Dataset) else data
    if not isinstance(survey, Survey):
        raise ValueError(
            "this takes a Survey, of named species at sites; see Survey.from_table or read_dataset"
        )
    return survey
