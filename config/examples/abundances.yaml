# A plain list with one count a species.
# The data are simulated. Run from the repository's root.
datasets:
  sample:
    path: config/examples/data/abundances.txt
    layout: abundances
    new_species: [1, 10, 50]
