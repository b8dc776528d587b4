#!/usr/bin/env bash
# Run BinSeg once with each statistic, and cache the gain trees in EXP/trees/SET/STATISTIC.scp.
#
# Usage: steps/build_trees.sh [--nj N] [--cmd CMD] DATA EXP
set -euo pipefail

nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh
data=$1 exp=$2

claim "$exp/trees"
rm -rf "$exp/trees"
$cmd JOB=1:"$nj" "$exp/trees/log/build.JOB.log" \
  local/build_trees.py --job JOB --nj "$nj" "$data" "$exp"
for first in "$exp"/trees/*/*.1.scp; do
  stem=${first%.1.scp}
  utils/merge_lists.sh "$stem.scp" "$stem".*.scp
done
