#!/usr/bin/env bash
# Runs the trained speech detector on data directories, and leaves vad.scp in each.
# Usage: steps/detect_speech.sh [--nj N] [--cmd CMD] EXP DIR...
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh

exp=$1
for dir in "${@:2}"; do
  out=$exp/vad/$(basename "$dir")
  rm -rf "$out" "$dir/vad.scp"
  $cmd JOB=1:"$nj" "$out/log/vad.JOB.log" \
    local/detect_speech.py --job JOB --nj "$nj" "$exp/model_parts/speech.ark" "$dir" "$out"
  utils/merge_lists.sh "$dir/vad.scp" "$out"/vad.*.scp
done
