backbone: facebook/dinov2-small
epochs: 8
batch: 16
rate: 0.001
weight_decay: 0.05
