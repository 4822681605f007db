import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import block_diag, csr_array

from gibbs.bandit.curves import Curves, curve_grid, site_evidence
from gibbs.bandit.pooling import shrunk_odds
from gibbs.bandit.recommended import discovery_rate, rank_scores
from gibbs.bandit.simulation import simulate
from gibbs.bandit.tally import Tally
from gibbs.data.survey import Survey


def zipf(exponent, species=2000):
    weights = np.arange(1.0, species + 1) ** -exponent
    return weights / weights.sum()


def apart(samples):
    """A table whose sites share no species."""
    return csr_array(block_diag([sample[None] for sample in samples]))


def rates(counts, batch=1.0):
    return discovery_rate(Tally.from_counts(csr_array(counts)), np.full(counts.shape[0], batch))


@pytest.mark.parametrize("decay", [0.3, 1.0, 2.5])
def test_a_batch_s_yield_is_the_sum_of_its_discovery_chances(decay):
    curve = Curves(np.array([decay]), np.array([20.0]), np.ones(1))
    direct = sum((1 + n / 20) ** -decay for n in range(15, 115))
    assert curve.new_species(15, 100) == pytest.approx(direct, rel=1e-3)


def test_the_likelihood_is_calibrated_on_populations_that_follow_a_curve():
    # Gamma(r) abundances of S species follow the curve with α = -r and θ = rS.
    rng = np.random.default_rng(1)
    errors = []
    for _ in range(300):
        shares = rng.dirichlet(np.ones(rng.integers(20, 300)))
        sample = rng.multinomial(64, shares)
        rate = rates(sample[None])
        errors.append((rate.mean[0] - shares[sample == 0].sum()) / rate.sd[0])
    assert abs(np.mean(errors)) < 0.5
    assert 0.7 < np.std(errors) < 1.5


@pytest.mark.parametrize("individuals", [10**5, 10**7, 10**9])
def test_large_samples_get_good_and_turing_s_estimate(individuals):
    rng = np.random.default_rng(2)
    shares = rng.lognormal(0, np.log10(individuals) / 2, 300_000)
    sample = rng.multinomial(individuals, shares / shares.sum())
    assert rates(sample[None]).mean[0] == pytest.approx((sample == 1).sum() / individuals, rel=0.05)


def test_pooling_halves_the_error_variance_on_sites_that_are_alike():
    rng, shares = np.random.default_rng(3), zipf(1.3)
    ours, good_turing = [], []
    for _ in range(20):
        samples = rng.multinomial(30, shares, 12)
        truth = (samples == 0) @ shares
        ours.append(np.var(rates(apart(samples)).mean - truth))
        good_turing.append(np.var((samples == 1).sum(axis=1) / 30 - truth))
    assert np.mean(ours) < np.mean(good_turing) / 2


def test_pooling_leaves_an_exceptional_site_alone():
    rng = np.random.default_rng(4)
    samples = [*rng.multinomial(50, zipf(2.5), 30), rng.multinomial(50, zipf(0.8))]
    assert rates(apart(samples)).mean[-1] == pytest.approx((samples[-1] == 0) @ zipf(0.8), abs=0.15)


def test_species_known_from_other_sites_are_no_discoveries():
    sample = np.random.default_rng(5).multinomial(2000, zipf(1.1))
    counts = np.block([[sample, 0 * sample], [3 * sample, 0 * sample], [0 * sample, sample]])
    shared, _, private = rank_scores(csr_array(counts))
    assert shared < private / 5


def test_sites_of_one_community_get_like_rates_whatever_their_sample_sizes():
    rng, shares = np.random.default_rng(6), zipf(1.2, 20_000)
    counts = np.array([rng.multinomial(size, shares) for size in (0, 30, 300, 3000, 3000, 10_000)])
    ratios = rates(counts).mean / shares[counts.sum(axis=0) == 0].sum()
    assert ((ratios > 0.5) & (ratios < 2)).all()


def test_replicate_plots_are_sampled_about_as_well_as_by_lot():
    plots = csr_array(np.random.default_rng(9).multinomial(300, zipf(1, 500), 40))
    survey = Survey(plots, tuple(map(str, range(40))), tuple(map(str, range(500))))
    chunk = simulate(
        "plots", {"sites": 6}, survey, runs=range(30), strategies=["recommended", "uniform"]
    )
    _, recommended, uniform = chunk.expected_species.mean(axis=0)
    assert recommended > uniform - 1.5
    assert chunk.pulls[:, 1].max(axis=1).mean() < 90


def test_a_shallow_new_habitat_stands_out_among_deep_replicates():
    rng, shares = np.random.default_rng(10), zipf(1.2)
    counts = np.array([*rng.multinomial(2000, shares, 12), rng.multinomial(30, shares[::-1])])
    truth = shares[::-1][counts.sum(axis=0) == 0].sum()
    mean = rates(counts).mean
    assert mean.argmax() == 12
    assert 0.5 < mean[12] / truth < 2


def test_the_common_odds_are_the_maximum_likelihood_ones():
    relative = np.array([1.0, 2.0, 8.0])
    counted = np.array([150, 200, 500]) * 1000
    private = np.array([100, 100, 100]) * 1000
    np.testing.assert_allclose(shrunk_odds(private, counted, relative, 1e9), relative / 2, 1e-3)


def test_optimism_grows_with_the_budget_and_ends_with_it():
    counts = apart(np.random.default_rng(7).multinomial(30, zipf(1.3), 4))
    last, short, long = (rank_scores(counts, 10, remaining) for remaining in (10, 50, 5000))
    np.testing.assert_allclose(last, 10 * rates(counts, 10.0).mean)
    assert (last < short).all()
    assert (short < long).all()


def test_a_long_batch_prefers_the_site_that_is_not_soon_exhausted():
    rng = np.random.default_rng(8)
    counts = apart([rng.multinomial(400, zipf(0, 400)), rng.multinomial(400, zipf(1.3, 50_000))])
    assert rank_scores(counts, 1, 1).argmax() == 0
    assert rank_scores(counts, 5000, 5000).argmax() == 1


@given(
    arrays(np.int64, (4, 6), elements=st.sampled_from([0, 0, 1, 2, 7, 10**4, 10**13])),
    st.sampled_from([0.5, 1, 10, 10**9]),
    st.sampled_from([None, 1, 10**6]),
)
def test_any_table_gets_scores_that_ignore_the_order_of_its_sites(table, batch, remaining):
    scores = rank_scores(csr_array(table), batch, remaining)
    assert ((scores >= 0) & (scores < 1.4 * batch)).all()
    reversed_scores = rank_scores(csr_array(table[::-1]), batch, remaining)[::-1]
    np.testing.assert_allclose(scores, reversed_scores, rtol=1e-4, atol=1e-7 * batch)


def test_an_empty_site_favours_no_curve():
    likelihood, missing, *_ = site_evidence(32, 0, 0, 0, 1.0)
    assert len(likelihood) == len(curve_grid(32).prior)
    assert set(likelihood) == set(missing) == {1}


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"batch": 0}, "batch must be above 0"),
        ({"batch": np.nan}, "batch must be above 0"),
        ({"batch": [1, 2, 3]}, "one number a site"),
        ({"remaining": 0}, "remaining must be whole"),
    ],
)
def test_bad_settings_are_refused(settings, reason):
    with pytest.raises(ValueError, match=reason):
        rank_scores(csr_array([[1, 2], [0, 1]]), **settings)
