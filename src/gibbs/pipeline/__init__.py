"""What the Snakemake rules and their scripts share: settings, files and the job harness."""
