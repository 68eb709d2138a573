# Only the two findings that cost 1 in policy.yaml. It sets no threshold, since the case goes on to
# a radiologist: see docs/workstation.md.
budget: 2
never_ask: [atelectasis, infiltration, mass, nodule, pneumonia, pneumothorax, consolidation, edema,
            emphysema, fibrosis, pleural_thickening, hernia]
policy: coop
