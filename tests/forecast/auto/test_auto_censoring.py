import numpy as np
import pandas as pd
import pytest

from gibbs.data.sample import Sample
from gibbs.forecast.auto.censoring import lowest_reliable_frequency
from gibbs.forecast.auto.grid import GRID
from gibbs.forecast.auto.model import fit_auto
from gibbs.forecast.auto.posterior import Posterior

SHARES = np.geomspace(1, 1e-6, 2000) / np.geomspace(1, 1e-6, 2000).sum()
COUNTS = np.random.default_rng(1).multinomial(20_000, SHARES)


@pytest.mark.parametrize("cut", [1, 2, 3, 5, 10])
def test_filter_is_found_and_its_species_count_as_new(cut):
    sample = Sample.from_abundances(COUNTS[cut <= COUNTS])
    assert lowest_reliable_frequency(sample) == cut
    forecast = fit_auto(sample)
    lower, upper = forecast.new_species(20_000).interval()
    assert 0 < lower < -np.expm1(-20_000 * SHARES[cut > COUNTS]).sum() < upper
    assert ("filtered out" in " ".join(forecast.notes)) == (cut > 1)


def test_a_few_stray_singletons_do_not_hide_a_filter():
    assert lowest_reliable_frequency(Sample.from_abundances([1, 1, *COUNTS[COUNTS > 1]])) == 2


def test_well_sampled_communities_are_seldom_taken_for_filtered():
    rng = np.random.default_rng(1)
    samples = [
        Sample.from_abundances(rng.poisson(depth * rng.lognormal(0, spread, species)))
        for species in (20, 200, 5000)
        for spread in (0, 0.3, 0.6, 1, 1.5)
        for depth in (4, 8, 15, 40, 150, 1000)
    ]
    assert sum(lowest_reliable_frequency(sample) > 1 for sample in samples) <= 2


def test_a_lack_of_singletons_that_shows_no_cliff_is_read_both_ways():
    sample = Sample.from_abundances([2, 3, 4, 5, 5, 6, 7, 9, 12, 20, 35, 80, 900])
    complete, unsure, filtered = (
        fit_auto(sample, lowest_frequency=lowest).new_species(1000) for lowest in (1, None, 2)
    )
    assert complete.mean() < unsure.mean() < filtered.mean()
    assert unsure.interval().lower == 0
    assert unsure.interval().upper > complete.interval().upper


def test_a_deep_sample_with_no_rare_species_is_told_to_stop():
    sample = Sample.from_abundances(np.rint(21 * (39 / np.arange(1, 40)) ** 1.3))
    assert fit_auto(sample).stopping_advice(1, 50_000, budget=500_000).more_samples == 0


def test_a_field_count_without_singletons_is_taken_as_it_is():
    sample = Sample.from_abundances([40, 22, 13, 9, 7, 5, 4, 3, 2, 2])
    stated = fit_auto(sample, lowest_frequency=1)
    assert fit_auto(sample).discovery_probability() == stated.discovery_probability()


@pytest.mark.parametrize("abundances", [[4, 9, 12, 20, 35, 80], [8, 9, 11, 12, 14, 15, 17]])
def test_the_chance_of_a_filter_follows_bayes_rule(abundances):
    posterior = Posterior(Sample.from_abundances(abundances), 2)
    singletons = posterior.communities().species @ (GRID.abundance * np.exp(-GRID.abundance))
    expected = 0.25 / (0.25 + 0.75 * np.exp(-singletons).mean())
    assert posterior.communities(0.25).filtered == pytest.approx(expected, abs=0.06)


def test_a_sample_with_nothing_above_a_stated_cut_is_declined():
    with pytest.raises(ValueError, match="no species was seen 3 times"):
        fit_auto(Sample.from_frequencies({2: 4}), lowest_frequency=3)


def test_a_filter_that_hides_most_of_the_community_is_declined():
    with pytest.raises(ValueError, match="too little is left"):
        fit_auto(Sample.from_frequencies({2: 1000, 3: 5}))


def test_denoised_table_never_reads_as_complete(outside_data):
    path = outside_data / "files" / "moving_pictures_feature-table.tsv"
    table = pd.read_csv(path, sep="\t", skiprows=1, index_col=0)
    pooled = Sample.from_abundances(table.sum(axis=1))
    assert lowest_reliable_frequency(pooled) == 2
    assert fit_auto(pooled).new_species(pooled.individuals).interval().lower > 0
    for site in table:
        sample = Sample.from_abundances(table[site])
        forecast = fit_auto(sample)
        assert "filtered out" in " ".join(forecast.notes)
        assert forecast.new_species(sample.individuals).interval().upper > 5


@pytest.mark.parametrize(
    ("shares", "depth"),
    [(1 / np.arange(1, 20_001), 200), (np.repeat([20.0, 1.0], [2000, 18_000]), 100)],
)
def test_the_slope_below_a_deep_sample_s_rarest_species_is_no_cliff(shares, depth):
    rng = np.random.default_rng(1)
    samples = (rng.poisson(depth * shares / shares.mean()) for _ in range(100))
    assert sum(lowest_reliable_frequency(Sample.from_abundances(x)) > 1 for x in samples) <= 1
