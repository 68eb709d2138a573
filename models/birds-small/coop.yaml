# Tuned on 1198 cases. Their mean accuracy up to the budget is 84.1%
budget: 5
costs:
  default: 1
policy: coop
coop:
  alpha: 0.5
  beta: 1
  gamma: 0
  cis: magnitude
  cpu_range: [0, 3.55344]
  cis_range: [0, 0.176192]
