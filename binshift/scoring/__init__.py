"""Results against references."""
