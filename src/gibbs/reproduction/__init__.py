"""The studies of the thesis and the slides, and their comparison with what was printed."""
