import numpy as np
import pytest

from gibbs.data.survey import Survey
from gibbs.features.forecast import fit_presence
from gibbs.features.tables import presence_tables

SHARES = 1 / np.arange(1, 3001) / (1 / np.arange(1, 3001)).sum()
COUNTS = np.random.default_rng(1).poisson(400 * SHARES, (20, 3000))


def survey(counts, **settings):
    return Survey.from_table(counts, "site-by-species", **settings)


def test_an_ordinary_table_gets_no_caution():
    assert fit_presence(survey(COUNTS), rng=1).notes == ()


@pytest.mark.parametrize(
    ("kept", "reason"),
    [
        (COUNTS.sum(axis=0) >= 2, "filtered out"),
        (COUNTS.sum(axis=0) >= 3, "filtered out"),
        (np.count_nonzero(COUNTS, axis=0) >= 2, "fewer than 2 sites"),
    ],
)
def test_a_table_without_its_rare_species_is_declined(kept, reason):
    filtered = survey(COUNTS[:, kept])
    with pytest.raises(ValueError, match=reason):
        fit_presence(filtered)
    richness = presence_tables(filtered)["presence_richness"]
    assert richness.richness.isna().all()
    assert reason in richness.note[0]
    assert fit_presence(filtered, rng=1, lowest_frequency=1).new_species(20).median() >= 0


def test_a_filter_on_totals_is_seen_where_species_cluster():
    rng = np.random.default_rng(1)
    clustered = rng.poisson(400 * SHARES * rng.gamma(0.1, 10, (20, 3000)))
    with pytest.raises(ValueError, match="seen fewer than 2 times"):
        fit_presence(survey(clustered[:, clustered.sum(axis=0) >= 2]))


def test_a_filter_on_each_site_leaves_a_forecast_for_sites_treated_alike():
    counts = np.random.default_rng(1).poisson(2000 * SHARES, (20, 3000))
    counts *= counts > 1
    forecast = fit_presence(survey(counts[:10]), rng=1)
    lower, upper = forecast.new_species(10).interval()
    assert lower < (counts[10:].any(axis=0) & ~counts[:10].any(axis=0)).sum() < upper
    assert "pass the same filter" in forecast.notes[0]


@pytest.mark.parametrize("efforts", [[5000, 20, 20, 30, 10, 25], [500] * 16 + [20] * 4])
def test_very_unequal_effort_is_noted(efforts):
    counts = np.random.default_rng(1).poisson(np.outer(efforts, SHARES))
    tables = presence_tables(survey(counts), rng=1)
    for stem in ("presence", "presence_richness"):
        assert tables[stem].note.str.contains("very unequal effort").all()
