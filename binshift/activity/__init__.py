"""Voice activity detection (VAD), and overlap and change detection."""
