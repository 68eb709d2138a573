# Only the two findings that cost 1 in policy.yaml. It sets no threshold, since the case goes on to
# a radiologist: see docs/workstation.md. A suspected pneumothorax is flagged, by policy.yaml's cuts.
budget: 2
never_ask: [atelectasis, infiltration, mass, nodule, pneumonia, pneumothorax, consolidation, edema,
            emphysema, fibrosis, pleural_thickening, hernia]
critical: [pneumothorax]
findings:
  pneumothorax: [0.02045, 0.4256]
policy: coop
