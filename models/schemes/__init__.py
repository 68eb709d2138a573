"""Our version of the experiments of Koh et al. See docs/experiments.md."""
