# A study a hundred times the thesis's: 24 scenarios of 1,000 runs, where it has 4 of 60.
# A scenario is named for its number of arms, its number of best arms, and their Zipf exponent.
datasets: {}

bandit:
  runs: 1000
  chunk_size: 50
  scenarios:
    arms4-best1-s1.1: {zipf: [1.1, 2, 2, 2]}
    arms4-best1-s1.3: {zipf: [1.3, 2, 2, 2]}
    arms4-best1-s1.5: {zipf: [1.5, 2, 2, 2]}
    arms4-best1-s1.8: {zipf: [1.8, 2, 2, 2]}
    arms4-best2-s1.1: {zipf: [1.1, 1.1, 2, 2]}
    arms4-best2-s1.3: {zipf: [1.3, 1.3, 2, 2]}
    arms4-best2-s1.5: {zipf: [1.5, 1.5, 2, 2]}
    arms4-best2-s1.8: {zipf: [1.8, 1.8, 2, 2]}
    arms8-best2-s1.1: {zipf: [1.1, 1.1, 2, 2, 2, 2, 2, 2]}
    arms8-best2-s1.3: {zipf: [1.3, 1.3, 2, 2, 2, 2, 2, 2]}
    arms8-best2-s1.5: {zipf: [1.5, 1.5, 2, 2, 2, 2, 2, 2]}
    arms8-best2-s1.8: {zipf: [1.8, 1.8, 2, 2, 2, 2, 2, 2]}
    arms8-best4-s1.1: {zipf: [1.1, 1.1, 1.1, 1.1, 2, 2, 2, 2]}
    arms8-best4-s1.3: {zipf: [1.3, 1.3, 1.3, 1.3, 2, 2, 2, 2]}
    arms8-best4-s1.5: {zipf: [1.5, 1.5, 1.5, 1.5, 2, 2, 2, 2]}
    arms8-best4-s1.8: {zipf: [1.8, 1.8, 1.8, 1.8, 2, 2, 2, 2]}
    arms16-best4-s1.1: {zipf: [1.1, 1.1, 1.1, 1.1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]}
    arms16-best4-s1.3: {zipf: [1.3, 1.3, 1.3, 1.3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]}
    arms16-best4-s1.5: {zipf: [1.5, 1.5, 1.5, 1.5, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]}
    arms16-best4-s1.8: {zipf: [1.8, 1.8, 1.8, 1.8, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]}
    arms16-best8-s1.1: {zipf: [1.1, 1.1, 1.1, 1.1, 1.1, 1.1, 1.1, 1.1, 2, 2, 2, 2, 2, 2, 2, 2]}
    arms16-best8-s1.3: {zipf: [1.3, 1.3, 1.3, 1.3, 1.3, 1.3, 1.3, 1.3, 2, 2, 2, 2, 2, 2, 2, 2]}
    arms16-best8-s1.5: {zipf: [1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 2, 2, 2, 2, 2, 2, 2, 2]}
    arms16-best8-s1.8: {zipf: [1.8, 1.8, 1.8, 1.8, 1.8, 1.8, 1.8, 1.8, 2, 2, 2, 2, 2, 2, 2, 2]}
