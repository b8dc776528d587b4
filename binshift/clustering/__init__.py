"""Which vectors belong to one speaker."""
