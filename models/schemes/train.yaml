# Shared by every scheme: the comparison sets `scheme` and `seed`.
backbone: facebook/dinov2-small
concept_weight: 0.01
concepts: {hidden: [512], dropout: 0.3, epochs: 25, rate: 0.005, weight_decay: 0.2}
head: {epochs: 10, rate: 0.01}
