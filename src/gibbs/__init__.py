"""Bayesian nonparametric species discovery. The public names are listed in `__init__.pyi`."""

import lazy_loader

# Names load on first use, since scipy, pandas and numba each take longer than the rest together.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
