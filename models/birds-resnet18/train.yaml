# Koh et al.'s independent bottleneck, with their 112 concepts, on a frozen ResNet-18.
backbone: timm/resnet18.a1_in1k
scheme: independent
concepts: {hidden: [512], dropout: 0.2, epochs: 60, rate: 0.005, weight_decay: 0.05}
head: {epochs: 15, rate: 0.02}
