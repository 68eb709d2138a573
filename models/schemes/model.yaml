# Koh et al.'s 112 concepts. Models made from this are only measured, so questions have no text.
name: birds-schemes
logit_answers: percentiles
image: {resize: 256, crop: 224, filter: bicubic, mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225]}
labels: ../cub/labels.txt
questions:
  - {id: bill_shape, kind: any, options: [dagger, hooked_seabird, all-purpose, cone]}
  - {id: wing_color, kind: any, options: [brown, grey, yellow, black, white, buff]}
  - {id: upperparts_color, kind: any, options: [brown, grey, yellow, black, white, buff]}
  - {id: underparts_color, kind: any, options: [brown, grey, yellow, black, white, buff]}
  - {id: breast_pattern, kind: any, options: [solid, striped, multi-colored]}
  - {id: back_color, kind: any, options: [brown, grey, yellow, black, white, buff]}
  - {id: tail_shape, kind: any, options: [notched_tail]}
  - {id: upper_tail_color, kind: any, options: [brown, grey, black, white, buff]}
  - {id: head_pattern, kind: any, options: [eyebrow, plain]}
  - {id: breast_color, kind: any, options: [brown, grey, yellow, black, white, buff]}
  - {id: throat_color, kind: any, options: [grey, yellow, black, white, buff]}
  - {id: eye_color, kind: any, options: [black]}
  - {id: bill_length, kind: any, options: [about_the_same_as_head, shorter_than_head]}
  - {id: forehead_color, kind: any, options: [blue, brown, grey, yellow, black, white]}
  - {id: under_tail_color, kind: any, options: [brown, grey, black, white, buff]}
  - {id: nape_color, kind: any, options: [brown, grey, yellow, black, white, buff]}
  - {id: belly_color, kind: any, options: [brown, grey, yellow, black, white, buff]}
  - {id: wing_shape, kind: any, options: [rounded-wings, pointed-wings]}
  - {id: size, kind: any, options: [small, medium, very_small]}
  - {id: shape, kind: any, options: [duck-like, perching-like]}
  - {id: back_pattern, kind: any, options: [solid, striped, multi-colored]}
  - {id: tail_pattern, kind: any, options: [solid, striped, multi-colored]}
  - {id: belly_pattern, kind: any, options: [solid]}
  - {id: primary_color, kind: any, options: [brown, grey, yellow, black, white, buff]}
  - {id: leg_color, kind: any, options: [grey, black, buff]}
  - {id: bill_color, kind: any, options: [grey, black, buff]}
  - {id: crown_color, kind: any, options: [blue, brown, grey, yellow, black, white]}
  - {id: wing_pattern, kind: any, options: [solid, spotted, striped, multi-colored]}
