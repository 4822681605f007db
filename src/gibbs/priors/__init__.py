"""Gibbs-type priors: a discount alpha and weights V(n, k), and all that follows from them."""
