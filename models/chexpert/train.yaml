# Chauhan et al.'s independent model: a fine-tuned Inception-v3, and a head with 128 hidden units.
backbone: timm/inception_v3.tv_in1k
scheme: independent
concepts: {epochs: 5}
finetune: {epochs: 5, min_area: 0.8}
head: {hidden: [128], epochs: 5}
