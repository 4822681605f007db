# The thesis and the slides. These settings apply when no config names data sets of its own.
# README.md in this folder explains every key.
seed: 1

datasets:
  aerobic:
    resource: naegleria_aerobic.tsv
    model: pitman-yor
    plug_in: true
  anaerobic:
    resource: naegleria_anaerobic.tsv
    model: pitman-yor
    plug_in: true
  bci:
    resource: bci.tsv
    layout: site-by-species
    next_site: false
  canal-plots:
    resource: canal_plots.tsv
    layout: site-by-species
    groups: {P: ^P, C: ^C, S: ^S}
  trees:
    resource: conditwebtable.xls
    layout: species-by-site
    groups: {BCI: ^BCI, P: ^P, C: ^C, S: ^S}

# Section 5.4.
bandit:
  runs: 60
  initial: 30
  draws: 300
  batch: 10
  good_turing_constant: 0.1
  alpha_prior: [1, 2]
  theta_prior: [1, 1]
  scenarios:
    pure-exploitation: {zipf: [1.3, 1.3, 2, 2, 2, 2, 2, 2], species: 3000, support: 2500}
    pure-exploration: {zipf: [1.3, 1.3, 1.3, 1.3, 1.3, 1.3, 2, 2], species: 3000, support: 2500}
    exploration-exploitation: {zipf: [1.3, 1.3, 1.3, 1.3, 2, 2, 2, 2], species: 3000, support: 2500}
    trees: {dataset: trees}
    canal-plots: {dataset: canal-plots}

studies:
  family:
    species: 120
    draws: 300
  urns:
    draws: 30
    priors:
      - {family: dirichlet, theta: 3}
      - {family: pitman-yor, alpha: 0.5, theta: 1}
      - {family: ngg, alpha: 0.5, beta: 4}
  fits:
    datasets: [aerobic, anaerobic]
  waiting_times:
    datasets: [aerobic, anaerobic]
    decimals: 3 # Table 4.1 was computed from the fit as printed.
    taus: [0, 20, 40, 60, 80, 100]
    lag: 20
  discovery:
    datasets: [aerobic, anaerobic]
    most_samples: 2000
  stopping:
    runs: 100
  census:
    dataset: trees
  arm_pulls:
    printed_runs: 20
  features:
    models:
      1-parameter buffet: {family: indian-buffet, gamma: 8}
      2-parameter buffet: {family: indian-buffet, gamma: 8, theta: 3}
      3-parameter buffet: {family: indian-buffet, gamma: 8, theta: 3, alpha: 0.5}
      beta-Bernoulli: {family: beta-bernoulli, richness: 80, alpha: -0.8, theta: 8}
      buffet mixed over γ: {family: indian-buffet, gamma: 8, theta: 3, alpha: 0.5, shape: 10}
      beta-Bernoulli mixed over N:
        {family: mixed-beta-bernoulli, mean_richness: 80, alpha: -0.8, theta: 8, shape: 5}
  clusters:
    draws: 50
    expected_clusters: 25
    ngg_alphas: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
    ngg_beta: 1
    priors: &matched # The parameter left out of each is solved for.
      - {family: dirichlet}
      - {family: pitman-yor, alpha: 0.25}
      - {family: ngg, alpha: 0.25}
      - {family: pitman-yor, theta: 1}
      - {family: ngg, beta: 1}
  mixture:
    means: [1, 10]
    variance: 0.2
    sweeps: 20000
    specifications: *matched
  growth:
    draws: 100000
  consistency:
    draws: 100000
