"""Slow and plain references for the forecasts: the predictive rule (2.8), stepped or simulated."""

import numpy as np

from gibbs.data.sample import Sample

SMALL = Sample.from_frequencies({1: 6, 2: 3, 5: 2, 9: 1})


def library(resources, name):
    table = np.loadtxt(resources / f"naegleria_{name}.tsv", skiprows=1)
    return Sample.from_frequencies(dict(table))


def stepped_table(prior, sample, draws):
    """P(j new species in m draws), in row m and column j."""
    table = np.zeros((draws + 1, draws + 1))
    table[0, 0] = 1
    for m in range(draws):
        new = np.flatnonzero(table[m] > 1e-250)
        found = table[m, new] * prior.new_probability(sample.individuals + m, sample.species + new)
        table[m + 1] = table[m]
        table[m + 1, new] -= found
        table[m + 1, new + 1] += found
    return table


def enumerated_frequencies(prior, abundances, after):
    """P(draw after + 1 is of a species seen r times), from every path of the urn."""
    chances = prior.predictive(abundances)
    result = np.zeros(20)
    for i, chance in enumerate(chances):
        grown = [*abundances, 0]
        if not after:
            result[grown[i]] += chance
        elif chance > 0:
            grown[i] += 1
            result += chance * enumerated_frequencies(prior, [x for x in grown if x], after - 1)
    return result


def simulated_waits(alpha, theta, sample, species, runs, rng):
    """Draws of the wait from Pitman-Yor urns; the parameters may differ from run to run."""
    found, waits = np.zeros(runs), np.zeros(runs)
    while (going := found < species).any():
        chance = (theta + alpha * (sample.species + found)) / (theta + sample.individuals + waits)
        found += going & (rng.random(runs) < chance)
        waits += going
    return waits
