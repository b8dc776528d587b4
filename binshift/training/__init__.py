"""Trainers, the optimiser, the tuner, and simulated training data."""
