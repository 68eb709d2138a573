# Koh et al.'s joint model: a fine-tuned ResNet-18, ten z-scored grades, and a 50-50-1 head.
# Mirroring would swap medial and lateral.
backbone: timm/resnet18.a1_in1k
scheme: joint
concept_weight: 1
concepts: {epochs: 10}
finetune: {epochs: 30, min_area: 0.8}
head: {hidden: [50, 50]}
