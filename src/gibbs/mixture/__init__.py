"""The normal mixture with a Gibbs-type prior on its clusters."""
