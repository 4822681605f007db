"""Indian buffet and beta-Bernoulli models, for presence/absence data."""
