#!/usr/bin/env bash
# I-vectors and x-vectors of the training speech and of the given data directories, in EXP/ivectors/BAND/SET.
# Usage: steps/extract_ivectors.sh [--nj N] [--cmd CMD] DATA EXP DIR...
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh

dir=$2/ivectors
rm -rf "$dir"
$cmd JOB=1:"$nj" "$dir/log/extract.JOB.log" local/extract_ivectors.py --job JOB --nj "$nj" "$@"
for set in "$dir"/{wide,narrow}/*; do
  for list in utt2spk utt2num_frames xvector.scp ivector.scp; do
    utils/merge_lists.sh "$set/$list" "$set/$list".[0-9]*
    rm "$set/$list".[0-9]*
  done
done
