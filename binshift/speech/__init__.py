"""Which frames are speech."""
