# Tuned on 664 cases. Their mean AUC up to the budget is 0.940
budget: 20
critical: [pneumothorax]
costs:
  default: 3
  cardiomegaly: 1
  effusion: 1
  infiltration: 10
  nodule: 10
  emphysema: 10
  fibrosis: 10
  pleural_thickening: 10
  hernia: 10
policy: coop
threshold: 0.3153
refer: [0.3153, 0.8632]
stages:
  threshold_from: 18
  cuts:
  - [0.3171, 0.82796]
  - [0.3034, 0.82697]
  - [0.2904, 0.92188]
  - [0.27827, 0.91721]
  - [0.3028, 0.91233]
  - [0.29016, 0.90713]
  - [0.27714, 0.91617]
  - [0.2646, 0.91127]
  - [0.25274, 0.91366]
  - [0.2411, 0.9086]
  - [0.25974, 0.90322]
  - [0.2485, 0.89768]
  - [0.2367, 0.89186]
  - [0.2256, 0.8857]
  - [0.2339, 0.87913]
findings:
  atelectasis: [0.127, 0.7286]
  cardiomegaly: [0.028557, 0.19923]
  effusion: [0.03929, 0.666]
  infiltration: [0.007946, 0.20015]
  mass: [0.029866, 0.3482]
  nodule: [0.02865, 0.2966]
  pneumonia: [0, 0.5]
  pneumothorax: [0.02045, 0.4256]
  consolidation: [0.0506, 0.4342]
  edema: [0.009667, 0.09821]
  emphysema: [0.009203, 0.06275]
  fibrosis: [0.003977, 0.06402]
  pleural_thickening: [0.036164, 0.19966]
  hernia: [0, 0.5]
coop:
  alpha: 0.05
  beta: 1
  gamma: 0
  cis: paper
  cpu_range: [0, 0.691193]
  cis_range: [3.57228e-07, 0.413549]
