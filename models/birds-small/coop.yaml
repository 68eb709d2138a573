# Tuned on 1198 cases. Their mean accuracy up to the budget is 86.3%
budget: 5
costs:
  default: 1
policy: coop
coop:
  alpha: 1
  beta: 0.5
  gamma: 0
  cis: magnitude
  cpu_range: [0, 4.09994]
  cis_range: [0, 0.177211]
