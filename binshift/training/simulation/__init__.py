"""Training and tuning material made from single-speaker recordings."""
