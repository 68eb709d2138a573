# A concept MLP on a frozen DINOv2-small. The head takes probabilities, and meets true answers in
# training, so that it keeps improving as answers arrive.
backbone: facebook/dinov2-small
scheme: joint-sigmoid
concept_weight: 0.05
answer_rate: 0.5
concepts: {hidden: [1024], dropout: 0.4, epochs: 40, rate: 0.005, weight_decay: 0.2}
