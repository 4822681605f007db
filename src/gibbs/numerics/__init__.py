"""Special functions, integer-valued laws, argument checks and seeds."""
