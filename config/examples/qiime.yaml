# A QIIME classic table, which states its own layout.
# The data are simulated. Run from the repository's root.
datasets:
  microbes:
    path: config/examples/data/otu_table.tsv
