# A long table: site, species and count in each row.
# The data are simulated. Run from the repository's root.
datasets:
  moths:
    path: config/examples/data/moths.csv
    layout: long
    columns: {site: trap, species: taxon, count: caught}
    next_site: {batch: 10}
