import math

import pytest
from scipy import stats

from gibbs.data.sample import Sample
from gibbs.forecast.extrapolation import chao_extrapolation, smoothed_good_toulmin

SPECTRUM = {1: 30, 2: 9, 3: 4, 7: 2, 26: 1}


@pytest.mark.parametrize(
    ("spectrum", "more", "inext"),
    [
        (SPECTRUM, 100, 22.448533),
        (SPECTRUM, 1000, 49.382385),
        ({1: 6, 4: 2}, 14, 4.815887),
        ({3: 5}, 10, 0),
    ],
)
def test_chao_matches_inext(spectrum, more, inext):
    assert chao_extrapolation(Sample.from_frequencies(spectrum), more) == pytest.approx(inext)


def test_good_toulmin_is_not_smoothed_up_to_the_sample_size():
    assert smoothed_good_toulmin(Sample.from_frequencies(SPECTRUM), 100) == 30 - 9 + 4 + 2 - 1


def test_smoothing_averages_the_series_over_a_random_cut():
    trials = math.ceil(math.log(100 * 9 / 2, 3) / 2)
    expected = sum(
        stats.binom.pmf(cut, trials, 2 / 5) * -((-3) ** r) * count
        for cut in range(trials + 1)
        for r, count in SPECTRUM.items()
        if r <= cut
    )
    assert smoothed_good_toulmin(Sample.from_frequencies(SPECTRUM), 300) == pytest.approx(expected)


def test_smoothed_estimate_is_never_negative():
    assert smoothed_good_toulmin(Sample.from_frequencies({1: 1, 2: 50}), 300) == 0
