#!/usr/bin/env bash
# One band's i-vectors and x-vectors of the training speech and of the given data directories, in
# EXP/ivectors/BAND/SET.
# Usage: steps/extract_ivectors.sh [--nj N] [--cmd CMD] wide|narrow DATA EXP DIR...
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh

dir=$3/ivectors/$1
claim "$dir"
rm -rf "$dir"
$cmd JOB=1:"$nj" "$3/ivectors/log/$1.JOB.log" local/extract_ivectors.py --job JOB --nj "$nj" "$@"
for first in "$dir"/*/{utt2spk,utt2num_frames,?vector.scp}.1; do
  utils/merge_lists.sh "${first%.1}" "${first%.1}".[0-9]*
  rm "${first%.1}".[0-9]*
done
