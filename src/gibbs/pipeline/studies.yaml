# The studies of the sources, in the report's order. `function` is under gibbs.reproduction; a
# study without one has a rule of its own. It `needs` tables of other studies. A figure's `function`
# is under gibbs.report.figures and takes its `tables`. A table with no caption only feeds a figure.
family:
  title: "Chapter 2: the Gibbs-type priors"
  function: family:family
  tables:
    family: >-
      Every kind of prior on one simulated sample from a finite population: the built-in ones
      fitted by maximum likelihood, and two of a user's own. The chance that the next draw is new
      is the predictive rule's. Only α < 0 gives a finite posterior for the total of species; its
      interval takes the fitted α as known, and so can miss.
    shares:
  figures:
    shares:
      function: priors:shares_figure
      tables: [shares]
      caption: >-
        Species' shares under Pitman-Yor, largest first: medians and 95% bands of random
        populations. Left: by stick-breaking. Right: by (2.2), after the same simulated sample,
        which fixes the common species and leaves the tail to α.

urns:
  title: "Chapter 3: the urn and the sufficientness postulate"
  function: urns:urns
  tables:
    urn:
    sufficientness: >-
      The family to which each predictive rule is traced by Theorem 3.3.1, and the parameters
      recovered from the rule alone.
  figures:
    urn:
      function: priors:urn_figure
      tables: [urn]
      caption: >-
        The black ball's weight in one run of the urn of section 3.4. It is never updated under
        the Dirichlet process, updated on black draws only under Pitman-Yor, and on every draw
        under the normalized generalized gamma process (NGG).

fits:
  title: "Chapter 4: the empirical-Bayes fit"
  function: library_fits:fit_libraries
  tables:
    est_fits: Pitman-Yor's likeliest parameters, (4.10), for the two Naegleria gruberi EST libraries.

waiting_times:
  title: "Chapter 4: the wait for new genes"
  function: waiting_times:study_waiting_times
  needs: [est_fits]
  tables:
    table_4_1: >-
      The aerobic library. Total is the mean number of further tags until τ + 1 new genes are
      found, next is the mean wait for one more after that, and growth is the relative rise of
      that wait since the row above. The intervals are exact; the thesis simulated its own.
    waiting_time_curves:
  figures:
    figure_4_1:
      function: prediction:plot_waiting_times
      tables: [waiting_time_curves]
      caption: >-
        The mean number of further tags needed to find new genes in each library, with 95%
        intervals. The fit is taken as known, as in the thesis, so the intervals are too narrow
        to plan by.

discovery:
  title: Discovery probabilities (slides)
  function: discovery:study_discovery
  tables:
    discovery_curves:
    est_new_species: New genes in further tags under several Gibbs-type priors, each fitted by maximum likelihood.
    discovery_thresholds: The fewest further tags that bring the chance of a new gene down to a threshold.
    discovery_by_frequency: >-
      The chance that the next tag is of a gene seen a given number of times (0 is new). Turing's
      estimate is 0 wherever no gene was seen once more than that.
  figures:
    discovery_probability:
      function: prediction:plot_discovery
      tables: [discovery_curves]
      caption: >-
        The chance that tag n + m + 1 is a new gene (left) or a rare one (right). The
        Good-Toulmin estimator breaks down once m passes the size of the sample.

stopping:
  title: "Section 4.4: when to stop"
  function: stopping:study_stopping
  tables:
    stopping_rules: >-
      Mean stopping time and pay-off of the optimal rule (4.11), which knows the community, and of
      the adaptive rules (4.12) and (4.14), on the same simulated draws. A find of k species is
      worth k to the given power.
  figures:
    stopping_rules:
      function: prediction:plot_stopping
      tables: [stopping_rules]
      caption: >-
        The pay-off that each adaptive rule loses against the optimal one, with two standard
        errors. The Pitman-Yor rule is refitted each time the draws double.

census:
  title: "Chapter 5: the tree census"
  tables:
    table_5_1: >-
      Sørensen similarity of the four groups of plots. The thesis swaps the labels S and C, and
      prints 0.97 for BCI and P.
    table_5_2: Shannon and Simpson indices of the four groups of plots. The thesis swaps the labels S and C.

arm_pulls:
  title: "Chapter 5: the arms that each strategy chose"
  # The scenario behind each printed figure, and behind each pair of tables.
  scenarios:
    trees: {figure: figure_5_4, abundance: table_5_3, incidence: table_5_4}
    pure-exploitation: {figure: figure_5_1, abundance: table_5_5, incidence: table_5_6}
    pure-exploration: {figure: figure_5_2, abundance: table_5_7, incidence: table_5_8}
    exploration-exploitation: {figure: figure_5_3, abundance: table_5_9, incidence: table_5_10}

features:
  title: "Chapter 6: feature models"
  function: features:feature_study
  tables:
    feature_laws:
    feature_boundary:
    feature_identities: The largest numerical error in the recursion (6.6) and the cotransition probabilities (6.17).
    feature_fits: Maximum-likelihood estimates from one simulated table for each model.
  figures:
    feature_models:
      function: features:feature_figure
      tables: [feature_laws, feature_boundary]
      caption: >-
        Left: the number of features under each model. Right: given a later count on the paths of
        section 6.4, that law tends to the model's own. For α = 0 it does so, slowly, on the path
        γθ log m and not on the printed γ log m.

clusters:
  title: The prior number of clusters (slides)
  function: clusters:cluster_priors
  tables:
    clusters_ngg:
    clusters_matched:
    clusters_parameters: The priors solved for one expected number of clusters, and the spread of that number.
  figures:
    clusters_ngg:
      function: priors:ngg_clusters_figure
      tables: [clusters_ngg]
      caption: The law of the number of clusters under the NGG process as α, the slides' σ, varies.
    clusters_matched:
      function: priors:matched_clusters_figure
      tables: [clusters_matched]
      caption: Priors that expect the same number of clusters. A larger α gives a flatter law.

mixture:
  title: The normal mixture (slides)
  function: mixture:mixture_study
  tables:
    mixture_posterior:
    mixture_summary: The posterior number of clusters under each prior, and the base measure used.
  figures:
    mixture_posterior:
      function: mixture:mixture_figure
      tables: [mixture_posterior, mixture_summary]
      caption: >-
        The posterior number of clusters for draws from two normal laws, under priors that expect
        far more. The slides state no base measure, so two are shown.

growth:
  title: How the number of species grows (slides)
  function: asymptotics:growth
  tables:
    growth:
  figures:
    growth:
      function: priors:growth_figure
      tables: [growth]
      caption: >-
        Simulated paths in the three regimes of (2.14): bounded, logarithmic and a power law. Below,
        each path over its rate of growth settles on a limit.

consistency:
  title: Consistency (slides)
  function: asymptotics:consistency
  tables:
    consistency:
  figures:
    consistency:
      function: priors:consistency_figure
      tables: [consistency]
      caption: >-
        The probability of a new species as a sample from a fixed truth grows; consistency needs it
        to vanish. It does for discrete truths. For a diffuse truth it vanishes under Poisson
        mixing, settles between 0 and 1 under geometric mixing, and tends to 1 in Gnedin's model.
