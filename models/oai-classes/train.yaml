# Chauhan et al.'s independent model: ten grades as 40 concepts, and four classes. They do not give
# its layers, so these are Koh et al.'s. Mirroring would swap medial and lateral.
backbone: timm/resnet18.a1_in1k
scheme: independent
concepts: {epochs: 10}
finetune: {epochs: 30, min_area: 0.8}
head: {hidden: [50, 50]}
