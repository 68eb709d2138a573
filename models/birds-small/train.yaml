# A ResNet-18 whose last two stages are fine-tuned, with a run of models/birds as --teacher.
backbone: timm/resnet18.a1_in1k
scheme: joint-sigmoid
concept_weight: 0.1
answer_rate: 0.5
mirror: true
concepts: {dropout: 0.1, epochs: 20, rate: 0.008, weight_decay: 0.1}
finetune:
  first_layer: layer3
  epochs: 10
  rate: 0.0015
  weight_decay: 0.05
  min_area: 0.3
  first_scale: 0.55
  teacher_weight: 1
refine: {epochs: 8, batch: 32, rate: 0.001, weight_decay: 0.05}
