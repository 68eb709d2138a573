# Tuned on 365 cases. Their mean AUC up to the budget is 0.866
budget: 20
threshold: 0.16493
refer: [0.16493, 0.2732]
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
  gamma: 0.5
  cis: paper
  cpu_range: [0, 0.682908]
  cis_range: [7.16543e-06, 0.162673]
