# Tuned on what crowd workers answered for 1,198 photos: see docs/infogain.md.
# Costs are rough: 1 for a glance, 2 for a good view, 3 for a part that is tiny or often hidden.
budget: 5
costs:
  default: 2
  wing_color: 1
  upperparts_color: 1
  underparts_color: 1
  tail_shape: 3
  upper_tail_color: 3
  breast_color: 1
  throat_color: 1
  eye_color: 3
  under_tail_color: 3
  belly_color: 1
  wing_shape: 3
  size: 1
  shape: 1
  tail_pattern: 3
  primary_color: 1
  leg_color: 3
  crown_color: 1
shortlist:
  coverage: 0.95
  floors: [0.0154, 0.0147, 0.015, 0.0147, 0.0158, 0.0147]
policy: infogain
infogain:
  answers: "policy.answers"
  trust: 0.08
  certainty: {unstated: 0.7, guessing: 0.21, probably: 0.44, definitely: 1}
