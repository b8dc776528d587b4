#!/usr/bin/env bash
# MFCC for data directories: leaves feats.scp and utt2num_frames in each, the archives in EXP/mfcc.
# Usage: steps/make_mfcc.sh [--nj N] [--cmd CMD] EXP DIR...
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh

exp=$1 dirs=() outputs=()
for dir in "${@:2}"; do
  name=$(basename "$dir")
  if [[ -f $dir/feats.scp ]] && cmp -s {"$dir","$exp/conversations/$name"}/wav.scp; then
    continue # spliced straight into features
  fi
  dirs+=("$dir")
  outputs+=("$exp/mfcc/$name" "$dir"/{feats.scp,vad.scp,utt2num_frames})
done
((${#dirs[@]})) || exit 0

claim "${outputs[@]}"
rm -rf "${outputs[@]}"
$cmd JOB=1:"$nj" "$exp/mfcc/log/$(basename "${dirs[0]}").JOB.log" \
  local/compute_mfcc.py --job JOB --nj "$nj" "$exp/mfcc" "${dirs[@]}"
for dir in "${dirs[@]}"; do
  out=$exp/mfcc/$(basename "$dir")
  utils/merge_lists.sh "$dir/utt2num_frames" "$out"/utt2num_frames.*
  utils/merge_lists.sh "$dir/feats.scp" "$out"/feats.*.scp
done
