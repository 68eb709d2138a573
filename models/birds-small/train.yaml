# A MobileNetV3 that is fine-tuned from its third stage, with a run of models/birds as --teacher.
# It trains at 224 pixels and runs at 256, which gains about a point on the validation photos.
backbone: timm/mobilenetv3_large_100.ra_in1k
scheme: joint-sigmoid
concept_weight: 0.1
answer_rate: 0.5
mirror: true
train_scale: 0.875
concepts: {dropout: 0.2, epochs: 20, rate: 0.008, weight_decay: 0.1}
finetune:
  first_layer: blocks.2
  epochs: 22
  rate: 0.001
  weight_decay: 0.05
  min_area: 0.3
  first_scale: 0.55
  teacher_weight: 1
