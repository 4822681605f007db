# A mothur file that stacks two distance labels.
# The data are simulated. Run from the repository's root.
datasets:
  lake:
    path: config/examples/data/lake.shared
    label: "0.03"
