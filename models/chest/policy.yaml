# Tuned on 996 cases. Their mean AUC up to the budget is 0.830
budget: 20
threshold: 0.15284
refer: [0.15284, 0.3917]
costs:
  default: 3
  cardiomegaly: 1
  effusion: 1
  infiltration: 10
  nodule: 10
  emphysema: 10
  fibrosis: 10
  pleural_thickening: 10
  hernia: 10
policy: coop
coop:
  alpha: 1
  beta: 0
  gamma: 1
  cis: paper
  cpu_range: [0, 0.682908]
  cis_range: [6.2976e-06, 0.193633]
stages:
  threshold_from: 20
  cuts:
    - [0.33834, 0.7255]
    - [0.2976, 0.72527]
    - [0.26267, 0.6976]
    - [0.2314, 0.68823]
    - [0.20132, 0.64464]
    - [0.1891, 0.5771]
    - [0.17823, 0.5095]
    - [0.1639, 0.4802]
    - [0.15172, 0.3917]
    - [0.11747, 0.3201]
    - [0.09973, 0.2769]
    - [0.07873, 0.22175]
    - [0.06355, 0.16222]
    - [0.05842, 0.11161]
    - [0.04983, 0.04985]
