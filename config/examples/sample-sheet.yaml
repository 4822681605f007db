# A sample sheet gives each file its site's name.
# The data are simulated. Run from the repository's root.
datasets:
  tissues:
    sample_sheet: config/examples/data/samples.tsv
