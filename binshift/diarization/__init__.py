"""One recording: subsegments, the speaker count, resegmentation and overlap."""
