"""Speaker changes and labelled turns from live audio."""
