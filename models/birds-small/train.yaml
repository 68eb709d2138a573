# The reader, with a run of ../birds/train.yaml as --teacher.
backbone: timm/mobilenetv3_large_100.ra_in1k
first_layer: blocks.2
draws: 8192
epochs: 24
batch: 48
rate: 0.002
first_speed: 0.12
last_speed: 0.35
weight_decay: 0.03
concept_weight: 0.3
poor_share: 0.35
blend_share: 0.3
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
