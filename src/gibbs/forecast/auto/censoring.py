"""Whether the rarest species were filtered out of a sample, as denoising pipelines do."""

from gibbs.data.sample import Sample


def lowest_reliable_frequency(sample: Sample) -> int:
    """The lowest frequency that was not filtered: 1 for an ordinary sample."""
    doubletons = sample.count(2)
    return 2 if doubletons >= 5 and sample.singletons <= 0.1 * doubletons else 1
