#!/usr/bin/env bash
# MFCC for data directories: leaves feats.scp and utt2num_frames in each, the archives in EXP/mfcc.
# Usage: steps/make_mfcc.sh [--nj N] [--cmd CMD] EXP DIR...
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh

exp=$1
for dir in "${@:2}"; do
  out=$exp/mfcc/$(basename "$dir")
  rm -rf "$out" "$dir/feats.scp" "$dir/vad.scp"
  $cmd JOB=1:"$nj" "$out/log/mfcc.JOB.log" local/compute_mfcc.py --job JOB --nj "$nj" "$dir" "$out"
  utils/merge_lists.sh "$dir/utt2num_frames" "$out"/utt2num_frames.*
  utils/merge_lists.sh "$dir/feats.scp" "$out"/feats.*.scp
done
