"""From samples to frames of cepstra."""
