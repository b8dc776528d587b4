"""Files in and out: audio, Kaldi archives and data directories, RTTM, settings."""
