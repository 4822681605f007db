import pytest

from gibbs.data.read import read_dataset


@pytest.fixture
def read(tmp_path):
    """Write text or bytes to a file and read it as a data set."""

    def read(content, name="survey.csv", **settings):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dataset(path, **settings)

    return read


@pytest.fixture(scope="session")
def entries():
    """A data set's or a survey's counts as {(site, species): count}."""

    def entries(data):
        survey = getattr(data, "survey", data)
        counts = survey.counts.todok().items()
        return {(survey.sites[i], survey.species[j]): int(count) for (i, j), count in counts}

    return entries
