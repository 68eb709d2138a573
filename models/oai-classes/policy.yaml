# Every grade needs a radiologist, so each costs 1. For Chauhan et al.'s random costs, give tune and
# eval --costs random.
budget: 3
policy: coop
