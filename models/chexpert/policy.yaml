# Chauhan et al.'s costs: 1 for what anyone can see, 3 for a nurse or doctor, 10 for a radiologist.
# To scale them to a total of 100 as the paper does, give tune and eval --costs scaled.
budget: 25
costs: {default: 10, fracture: 1, support_devices: 1, cardiomegaly: 3}
policy: coop
