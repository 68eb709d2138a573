"""Trains a concept bottleneck model from tables and a manifest. See docs/training.md."""
