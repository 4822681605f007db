# A preseq histogram: times seen, and the number of molecules seen that often.
# The data are simulated. Run from the repository's root.
datasets:
  library:
    path: config/examples/data/library_hist.txt
    layout: frequencies
    more_samples: [100000, 500000, 1000000]
