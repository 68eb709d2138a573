name: birds-resnet18
backbone: backbone.onnx
head: head.onnx
head_input: probabilities
image: {resize: 256, crop: 224, filter: bilinear, mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225]}
labels: ../cub/labels.txt
questions:
  - id: bill_shape
    text: What shape is the bill?
    kind: any
    options:
      - {id: dagger, text: "like a dagger (long, straight and pointed)"}
      - {id: hooked_seabird, text: "long, with a hooked tip (like a gull or cormorant)"}
      - {id: all-purpose, text: "slim and straight, nothing special"}
      - {id: cone, text: a short thick cone (like a finch)}
  - id: wing_color
    text: What colours are on the wings?
    kind: any
    options: [brown, grey, yellow, black, white, {id: buff, text: pale yellowish brown}]
  - id: upperparts_color
    text: What colours is the bird on top, from neck to tail?
    kind: any
    options: [brown, grey, yellow, black, white, {id: buff, text: pale yellowish brown}]
  - id: underparts_color
    text: What colours is the bird underneath, from throat to tail?
    kind: any
    options: [brown, grey, yellow, black, white, {id: buff, text: pale yellowish brown}]
  - id: breast_pattern
    text: What pattern is on the breast?
    kind: any
    options:
      - {id: solid, text: plain (one even colour)}
      - {id: striped, text: streaked or barred}
      - {id: multi-colored, text: patches of different colours}
  - id: back_color
    text: What colours are on the back, between the wings?
    kind: any
    options: [brown, grey, yellow, black, white, {id: buff, text: pale yellowish brown}]
  - id: tail_shape
    text: What shape is the end of the tail?
    kind: any
    options: [{id: notched_tail, text: notched (a shallow V)}]
  - id: upper_tail_color
    text: What colours are on top of the tail?
    kind: any
    options: [brown, grey, black, white, {id: buff, text: pale yellowish brown}]
  - id: head_pattern
    text: What markings are on the head?
    kind: any
    options: [{id: eyebrow, text: a stripe above the eye}, {id: plain, text: "plain, with no markings"}]
  - id: breast_color
    text: What colours are on the breast?
    kind: any
    options: [brown, grey, yellow, black, white, {id: buff, text: pale yellowish brown}]
  - id: throat_color
    text: What colours are on the throat?
    kind: any
    options: [grey, yellow, black, white, {id: buff, text: pale yellowish brown}]
  - id: eye_color
    text: What colour is the eye?
    kind: any
    options: [{id: black, text: black or very dark}]
  - id: bill_length
    text: How long is the bill, compared with the head?
    kind: any
    options:
      - {id: about_the_same_as_head, text: about as long as the head}
      - {id: shorter_than_head, text: shorter than the head}
  - id: forehead_color
    text: What colours are on the forehead, just above the bill?
    kind: any
    options: [blue, brown, grey, yellow, black, white]
  - id: under_tail_color
    text: What colours are under the tail?
    kind: any
    options: [brown, grey, black, white, {id: buff, text: pale yellowish brown}]
  - id: nape_color
    text: What colours are on the back of the neck?
    kind: any
    options: [brown, grey, yellow, black, white, {id: buff, text: pale yellowish brown}]
  - id: belly_color
    text: What colours are on the belly?
    kind: any
    options: [brown, grey, yellow, black, white, {id: buff, text: pale yellowish brown}]
  - id: wing_shape
    text: What shape are the wings?
    kind: any
    options: [{id: rounded-wings, text: rounded at the tips}, {id: pointed-wings, text: pointed at the tips}]
  - id: size
    text: How big is the bird, from bill to tail?
    kind: any
    options:
      - {id: small, text: "small, like a sparrow (13 to 23 cm, 5 to 9 in)"}
      - {id: medium, text: "medium, like a jay or pigeon (23 to 41 cm, 9 to 16 in)"}
      - {id: very_small, text: "tiny, like a wren (under 13 cm, 5 in)"}
  - id: shape
    text: What kind of bird is it shaped like?
    kind: any
    options: [{id: duck-like, text: a duck}, {id: perching-like, text: a perching songbird}]
  - id: back_pattern
    text: What pattern is on the back?
    kind: any
    options:
      - {id: solid, text: plain (one even colour)}
      - {id: striped, text: streaked or barred}
      - {id: multi-colored, text: patches of different colours}
  - id: tail_pattern
    text: What pattern is on the tail?
    kind: any
    options:
      - {id: solid, text: plain (one even colour)}
      - {id: striped, text: streaked or barred}
      - {id: multi-colored, text: patches of different colours}
  - id: belly_pattern
    text: What pattern is on the belly?
    kind: any
    options: [{id: solid, text: plain (one even colour)}]
  - id: primary_color
    text: What are the bird's main colours?
    kind: any
    options: [brown, grey, yellow, black, white, {id: buff, text: pale yellowish brown}]
  - id: leg_color
    text: What colour are the legs?
    kind: any
    options: [grey, black, {id: buff, text: pale yellowish brown}]
  - id: bill_color
    text: What colours are on the bill?
    kind: any
    options: [grey, black, {id: buff, text: pale yellowish brown}]
  - id: crown_color
    text: What colours are on top of the head?
    kind: any
    options: [blue, brown, grey, yellow, black, white]
  - id: wing_pattern
    text: What pattern is on the wings?
    kind: any
    options:
      - {id: solid, text: plain (one even colour)}
      - spotted
      - {id: striped, text: streaked or barred}
      - {id: multi-colored, text: patches of different colours}
