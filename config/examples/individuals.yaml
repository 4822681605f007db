# One row an individual; two records have no species name.
# The data are simulated. Run from the repository's root.
datasets:
  birds:
    path: config/examples/data/captures.csv
    layout: long
    columns: {site: station, species: species}
