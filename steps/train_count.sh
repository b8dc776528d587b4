#!/usr/bin/env bash
# Trains the count model for the embeddings of MODEL, and tunes its clustering, both in place.
# Usage: steps/train_count.sh [--nj N] [--cmd CMD] DATA MODEL DIR
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh
data=$1 model=$2 dir=$3

claim "$dir" "$model"/{count.ark,model.conf}
rm -rf "$dir"
$cmd JOB=1:"$nj" "$dir/log/embed.JOB.log" \
  local/embed_count_examples.py --job JOB --nj "$nj" "$data" "$model" "$dir"
$cmd "$dir/log/train.log" local/train_count.py "$dir" "$model"
