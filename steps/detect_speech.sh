#!/usr/bin/env bash
# Runs the trained VAD on data directories, and leaves vad.scp in each.
# Usage: steps/detect_speech.sh [--nj N] [--cmd CMD] EXP DIR...
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh

exp=$1 outputs=()
for dir in "${@:2}"; do
  outputs+=("$exp/vad/$(basename "$dir")" "$dir/vad.scp")
done
claim "${outputs[@]}"
rm -rf "${outputs[@]}"
$cmd JOB=1:"$nj" "$exp/vad/log/$(basename "$2").JOB.log" \
  local/detect_speech.py --job JOB --nj "$nj" "$exp/model_parts/speech.ark" "$exp/vad" "${@:2}"
for dir in "${@:2}"; do
  utils/merge_lists.sh "$dir/vad.scp" "$exp/vad/$(basename "$dir")"/vad.*.scp
done
