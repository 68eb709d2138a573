# There are few images, so the backbone is frozen and the concept layer is held tightly. "Any
# finding" is not linear in the findings' probabilities, so the head is an MLP that meets both
# predictions and answers in training.
backbone: facebook/dinov2-small
scheme: sequential-sigmoid
answer_rate: 1
concepts: {dropout: 0.3, epochs: 30, rate: 0.02, weight_decay: 5}
head: {hidden: [32], epochs: 60, rate: 0.02, weight_decay: 0.2}
