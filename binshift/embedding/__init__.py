"""From a stretch of speech to a vector that describes the voice."""
