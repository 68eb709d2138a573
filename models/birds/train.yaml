# The reader. Its run is also the teacher of birds-small.
backbone: facebook/dinov2-small
bank: {views: 30000, tuned_blocks: 2, epochs: 4, batch: 128, rate: 0.002, weight_decay: 0.1}
draws: 8192
epochs: 9
batch: 32
rate: 0.0003
first_speed: 0.2
last_speed: 0.4
weight_decay: 0.1
concept_weight: 0.12
poor_share: 0.5
leniency: 5
answers: {trust: 0.33}
mirror: true
parts:
  - {points: [beak], questions: [bill_shape, bill_length, bill_color]}
  - {points: [left_wing, right_wing], questions: [wing_color, wing_shape, wing_pattern]}
  - {points: [back], questions: [back_color, back_pattern]}
  - {points: [back, left_wing, right_wing, nape], questions: [upperparts_color]}
  - {points: [belly], questions: [belly_color, belly_pattern]}
  - {points: [belly, breast], questions: [underparts_color]}
  - {points: [breast], questions: [breast_color, breast_pattern]}
  - {points: [tail], questions: [tail_shape, upper_tail_color, under_tail_color, tail_pattern]}
  - {points: [crown], questions: [crown_color, head_pattern]}
  - {points: [forehead], questions: [forehead_color]}
  - {points: [nape], questions: [nape_color]}
  - {points: [throat], questions: [throat_color]}
  - {points: [left_eye, right_eye], questions: [eye_color]}
  - {points: [left_leg, right_leg], questions: [leg_color]}
