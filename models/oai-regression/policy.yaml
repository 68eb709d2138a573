# Every grade needs a radiologist, so each costs 1.
budget: 3
policy: coop
