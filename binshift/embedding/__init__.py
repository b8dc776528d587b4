"""From a subsegment of speech to a vector that describes the voice."""
