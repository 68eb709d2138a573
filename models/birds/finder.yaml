# The finder of both bird models.
backbone: timm/mobilenetv3_large_100.ra_in1k
first_layer: blocks.2
draws: 4096
epochs: 12
batch: 24
rate: 0.003
first_speed: 0.02
last_speed: 0.08
weight_decay: 0.02
mirror: true
