# Presence and absence of plants in twenty ponds.
# The data are simulated. Run from the repository's root.
datasets:
  ponds:
    path: config/examples/data/ponds.csv
    layout: site-by-species
    counts: presence
