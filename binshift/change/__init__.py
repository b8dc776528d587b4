"""Where the speaker changes."""
