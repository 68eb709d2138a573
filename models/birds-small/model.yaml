name: birds-small
image: {resize: [192, 192], filter: bilinear, mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225]}
finder: {finds: bird, threshold: 0.25, image: {resize: [256, 256], filter: bilinear}}
succeeds: [0.1/birds.hunch, 0.1/birds-small.hunch]
labels: ../cub/labels.txt
catalogue: catalogue.csv
keep_origin: true
questions:
  - id: bill_shape
    text: What shape is the bill?
    kind: any
    options:
      - {id: dagger, text: "like a dagger (long, straight and pointed)"}
      - {id: hooked_seabird, text: "long, with a hooked tip (like a gull or cormorant)"}
      - {id: all-purpose, text: "slim and straight, nothing special"}
      - {id: cone, text: a short thick cone (like a finch)}
      - {id: needle, text: like a needle (as on a hummingbird)}
      - {id: spatulate, text: broad and flat (like a duck)}
      - {id: specialized, text: an unusual shape (like a puffin or pelican)}
      - {id: curved, text: curved up or down (like a creeper)}
      - {id: hooked, text: short and hooked (like a hawk or shrike)}
  - id: wing_color
    text: What colours are on the wings?
    kind: any
    options: &colours
      - black
      - grey
      - white
      - brown
      - {id: buff, text: pale yellowish brown}
      - {id: rufous, text: rusty (reddish brown)}
      - yellow
      - orange
      - red
      - pink
      - purple
      - blue
      - green
      - {id: olive, text: olive (dull green)}
      - {id: iridescent, text: glossy (changing with the light)}
  - id: upperparts_color
    text: What colours is the bird on top, from neck to tail?
    kind: any
    options: *colours
  - id: underparts_color
    text: What colours is the bird underneath, from throat to tail?
    kind: any
    options: *colours
  - id: breast_pattern
    text: What pattern is on the breast?
    kind: any
    options: &patterns
      - {id: solid, text: plain (one even colour)}
      - spotted
      - {id: striped, text: streaked or barred}
      - {id: multi-colored, text: patches of different colours}
  - id: back_color
    text: What colours are on the back, between the wings?
    kind: any
    options: *colours
  - id: tail_shape
    text: What shape is the end of the tail?
    kind: any
    options:
      - {id: notched_tail, text: notched (a shallow V)}
      - {id: forked_tail, text: deeply forked}
      - {id: rounded_tail, text: rounded}
      - {id: fan-shaped_tail, text: spread like a fan}
      - {id: pointed_tail, text: pointed}
      - {id: squared_tail, text: square}
  - id: upper_tail_color
    text: What colours are on top of the tail?
    kind: any
    options: *colours
  - id: head_pattern
    text: What markings are on the head?
    kind: any
    options:
      - {id: eyebrow, text: a stripe above the eye}
      - {id: plain, text: "plain, with no markings"}
      - {id: eyeline, text: a line through the eye}
      - {id: eyering, text: a ring around the eye}
      - {id: malar, text: a moustache stripe running down from the bill}
      - {id: capped, text: a cap of a different colour}
      - {id: striped, text: stripes over the top of the head}
      - {id: crested, text: a crest of raised feathers}
      - {id: masked, text: a mask over the eyes or face}
      - {id: spotted, text: spots}
      - {id: unique_pattern, text: some other pattern}
  - id: breast_color
    text: What colours are on the breast?
    kind: any
    options: *colours
  - id: throat_color
    text: What colours are on the throat?
    kind: any
    options: *colours
  - id: eye_color
    text: What colour is the eye?
    kind: any
    options:
      - {id: black, text: black or very dark}
      - grey
      - {id: white, text: white or very pale}
      - brown
      - {id: buff, text: pale yellowish brown}
      - {id: rufous, text: rusty (reddish brown)}
      - yellow
      - orange
      - red
      - pink
      - purple
      - blue
      - green
      - {id: olive, text: olive (dull green)}
  - id: bill_length
    text: How long is the bill, compared with the head?
    kind: any
    options:
      - {id: shorter_than_head, text: shorter than the head}
      - {id: about_the_same_as_head, text: about as long as the head}
      - {id: longer_than_head, text: longer than the head}
  - id: forehead_color
    text: What colours are on the forehead, just above the bill?
    kind: any
    options: *colours
  - id: under_tail_color
    text: What colours are under the tail?
    kind: any
    options: *colours
  - id: nape_color
    text: What colours are on the back of the neck?
    kind: any
    options: *colours
  - id: belly_color
    text: What colours are on the belly?
    kind: any
    options: *colours
  - id: wing_shape
    text: What shape are the wings?
    kind: any
    options:
      - {id: rounded-wings, text: rounded at the tips}
      - {id: pointed-wings, text: pointed at the tips}
      - {id: long-wings, text: very long and narrow}
      - {id: broad-wings, text: broad}
      - {id: tapered-wings, text: narrowing to the tips}
  - id: size
    text: How big is the bird, from bill to tail?
    kind: any
    options:
      - {id: very_small, text: "tiny, like a wren (under 13 cm, 5 in)"}
      - {id: small, text: "small, like a sparrow (13 to 23 cm, 5 to 9 in)"}
      - {id: medium, text: "medium, like a jay or pigeon (23 to 41 cm, 9 to 16 in)"}
      - {id: large, text: "large, like a raven or gull (41 to 81 cm, 16 to 32 in)"}
      - {id: very_large, text: "very large, like a pelican (over 81 cm, 32 in)"}
  - id: shape
    text: What kind of bird is it shaped like?
    kind: any
    options:
      - {id: duck-like, text: a duck}
      - {id: perching-like, text: a perching songbird}
      - {id: gull-like, text: a gull}
      - {id: hummingbird-like, text: a hummingbird}
      - {id: tree-clinging-like, text: "a woodpecker, clinging to a trunk"}
      - {id: swallow-like, text: a swallow}
      - {id: pigeon-like, text: a pigeon}
      - {id: hawk-like, text: a hawk}
      - {id: owl-like, text: an owl}
      - {id: sandpiper-like, text: a sandpiper}
      - {id: long-legged-like, text: a heron (long legs and neck)}
      - {id: upright-perching_water-like, text: a cormorant or puffin (upright on the water or rocks)}
      - {id: chicken-like-marsh, text: a rail or coot}
      - {id: upland-ground-like, text: a grouse or quail}
  - id: back_pattern
    text: What pattern is on the back?
    kind: any
    options: *patterns
  - id: tail_pattern
    text: What pattern is on the tail?
    kind: any
    options: *patterns
  - id: belly_pattern
    text: What pattern is on the belly?
    kind: any
    options: *patterns
  - id: primary_color
    text: What are the bird's main colours?
    kind: any
    options: *colours
  - id: leg_color
    text: What colour are the legs?
    kind: any
    options: *colours
  - id: bill_color
    text: What colours are on the bill?
    kind: any
    options: *colours
  - id: crown_color
    text: What colours are on top of the head?
    kind: any
    options: *colours
  - id: wing_pattern
    text: What pattern is on the wings?
    kind: any
    options: *patterns
