# A matrix with one row a plot, metadata columns, and plots pooled into two groups.
# The data are simulated. Run from the repository's root.
datasets:
  plots:
    path: config/examples/data/plots.csv
    layout: site-by-species
    ignore: [habitat, elevation]
    groups: {north: "^N", south: "^S"}
