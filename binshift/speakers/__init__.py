"""Many recordings: pools of clips, linking, and known speakers."""
