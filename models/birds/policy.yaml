# Tuned on 3594 cases. Their mean accuracy up to the budget is 79.2%
# A cost is the median time that people took to answer, over the share who could tell.
# 1 is 20 seconds. See README.md.
budget: 5
costs:
  default: 0.8
  bill_shape: 1.2
  wing_color: 1
  upperparts_color: 1
  underparts_color: 1
  breast_pattern: 0.7
  back_color: 1.2
  tail_shape: 1.2
  upper_tail_color: 1.1
  head_pattern: 1.2
  throat_color: 0.7
  eye_color: 0.6
  forehead_color: 0.7
  under_tail_color: 1
  nape_color: 0.9
  wing_shape: 1.4
  shape: 1.3
  back_pattern: 0.9
  tail_pattern: 1
  belly_pattern: 0.7
  leg_color: 1
stop:
  worth: 0.12
shortlist:
  coverage: 0.95
  tails: [0.294, 0.305, 0.295, 0.284, 0.276, 0.274, 0.261, 0.261]
  no_image_tails: [0.0547, 0.0731, 0.0513, 0.0359, 0.0285, 0.0267, 0.025, 0.025]
policy: infogain
infogain:
  answers: policy.answers
  likelihood: chain
  echo: 0.05
  trust: {sure: 0.15, unsure: 1, no_image: 0.8}
  certainty: {unstated: 0.69, guessing: 0.18, probably: 0.43, definitely: 1}
