# Costs are rough: 1 for a glance, 2 for a good view, 3 for a part that is tiny or often hidden.
# models/birds/README.md gives the reasoning.
budget: 5
costs:
  default: 1
  back_color: 2
  back_pattern: 2
  belly_pattern: 2
  bill_color: 2
  bill_length: 2
  bill_shape: 2
  breast_pattern: 2
  forehead_color: 2
  head_pattern: 2
  nape_color: 2
  wing_pattern: 2
  eye_color: 3
  leg_color: 3
  tail_pattern: 3
  tail_shape: 3
  under_tail_color: 3
  upper_tail_color: 3
  wing_shape: 3
policy: infogain
