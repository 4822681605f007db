from collections import Counter
from itertools import combinations
from math import comb

import numpy as np
import pytest
from scipy import stats

from gibbs.data.sample import Sample
from gibbs.forecast import rarefaction
from gibbs.forecast.rarefaction import rarefy, subsample


def test_rarefaction_matches_hurlbert_in_whole_numbers():
    counts = [1, 1, 1, 2, 5, 40, 300]
    sizes = [0, 1, 2, 49, 50, 51, 200, 349, 350]
    expected = [sum(1 - comb(350 - r, s) / comb(350, s) for r in counts) for s in sizes]
    np.testing.assert_allclose(rarefy(Sample.from_abundances(counts), sizes), expected, 1e-12)


def test_rarefaction_keeps_its_digits_in_huge_samples():
    sample = Sample.from_frequencies({1: 10**8, 3 * 10**9: 1})
    n = sample.individuals
    expected = [1, 1 + 10**8 / 2, 1 + 10**8 * (n - 1) / n]
    np.testing.assert_allclose(rarefy(sample, [1, n // 2, n - 1]), expected, rtol=1e-12)


@pytest.mark.parametrize("function", [rarefy, subsample])
def test_a_subsample_cannot_exceed_the_sample(function):
    with pytest.raises(ValueError, match="cannot exceed"):
        function(Sample.from_abundances([1, 2]), 4)


@pytest.mark.parametrize(("few_species", "few_individuals"), [(0, 0), (0, 1), (0, 100), (100, 0)])
def test_subsamples_follow_the_enumerated_law(few_species, few_individuals, monkeypatch):
    monkeypatch.setattr(rarefaction, "_FEW_INDIVIDUALS", few_individuals)
    monkeypatch.setattr(rarefaction, "_FEW_SPECIES", few_species)
    counts, rng = [1, 1, 2, 4], np.random.default_rng(1)
    subsets = combinations(np.repeat(range(4), counts), 4)
    ways = Counter(tuple(sorted(Counter(subset).values())) for subset in subsets)
    sample = Sample.from_abundances(counts)
    drawn = Counter(tuple(subsample(sample, 4, rng).abundances()) for _ in range(1400))
    assert stats.chisquare([drawn[key] for key in ways], [20 * n for n in ways.values()])[1] > 1e-3


@pytest.mark.parametrize("fraction", [0.001, 0.5, 0.99, 1])
def test_huge_subsamples_have_the_exact_size_and_the_expected_species(fraction):
    sample = Sample.from_frequencies({1: 10**8, 2: 10**7, 7: 10**6, 500: 10**6, 3 * 10**9: 1})
    size = int(fraction * sample.individuals)
    part = subsample(sample, size, rng=1)
    assert part.individuals == size
    assert abs(part.species - rarefy(sample, size)) < 4 * np.sqrt(part.species)
    hypergeometric = stats.binom.pmf(1, sample.frequencies, fraction) @ sample.counts
    assert abs(part.singletons - hypergeometric) < 4 * np.sqrt(hypergeometric)
