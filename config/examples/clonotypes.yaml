# A clonotype table with immunarch's columns.
# The data are simulated. Run from the repository's root.
datasets:
  repertoire:
    path: config/examples/data/repertoire.tsv
