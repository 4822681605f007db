# Each file that the pattern matches is one site.
# The data are simulated. Run from the repository's root.
datasets:
  tissues:
    path: config/examples/data/libraries/*.tsv
