"""Small networks in numpy: what the VAD, the overlap detector and the speaker network share."""
