# Importance alone, as chosen on the validation photos.
budget: 5
policy: coop
coop: {alpha: 0, gamma: 0, cis: magnitude}
