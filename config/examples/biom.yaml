# A BIOM table, which states its own layout.
# The data are simulated. Run from the repository's root.
datasets:
  soil:
    path: config/examples/data/soil.biom
