"""Small networks in numpy: what the speech detector and the speaker network share."""
