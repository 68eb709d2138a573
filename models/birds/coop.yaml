# Tuned on 1198 cases. Their mean accuracy up to the budget is 92.7%
budget: 5
costs:
  default: 1
policy: coop
coop:
  alpha: 1
  beta: 0.5
  gamma: 0
  cis: magnitude
  cpu_range: [0, 3.02979]
  cis_range: [2.39264e-09, 0.171716]
