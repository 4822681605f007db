"""The default forecast: a posterior over the abundances of the rare species."""
