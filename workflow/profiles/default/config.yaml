# A killed run resumes with the same command. The workflow locks its output folder itself, in a
# way that cannot outlive the run.
rerun-incomplete: true
nolock: true
scheduler: greedy
