"""How far the `pitman-yor` model's laws are from the same posterior's average of exact laws."""

import numpy as np

from gibbs.forecast.models import fit, predict
from gibbs.priors.pitman_yor import PitmanYor


def errors(individuals: int) -> tuple[float, float]:
    """The largest error in probability, and in a quantile, at the median and the 95% ends."""
    sample = PitmanYor(0.5, 3).sample(individuals, rng=1)
    forecast, worst = fit(sample, "pitman-yor"), np.zeros(2)
    questions = [("new_species", m) for m in (50, 10 * individuals + 50)]
    for method, size in [*questions, *(("waiting_time", j) for j in (1, 10, 100))]:
        law = getattr(forecast, method)(size)
        urns, points = law.urns, np.array([law.median(), *law.interval()])
        beside = np.floor(points * 1.001) + 1
        exact = urns.weights @ [
            exact_cdf(PitmanYor(alpha, total - individuals), sample, method, size, [points, beside])
            for alpha, total in zip(urns.alpha, urns.total, strict=True)
        ]
        at, further = np.split(exact, 2)
        error = np.abs(law.cdf(points) - at)
        shift = error / (further - at) * (beside - points) / np.maximum(points, 1)
        worst = np.maximum(worst, [error.max(), shift.max()])
    return worst[0], worst[1]


def exact_cdf(prior, sample, method, size, points):
    return getattr(predict(prior, sample), method)(size).cdf(np.ravel(points))


if __name__ == "__main__":
    print("| individuals | probability | quantile |\n| --- | --- | --- |")
    for n in (10, 30, 100, 1000, 100_000):
        probability, quantile = errors(n)
        print(f"| {n:,} | {probability:.0e} | {quantile:.3%} |")
