#!/usr/bin/env bash
# The experiments of Zdansky (2006): choose K from the cached trees, then detect off-line and on-line.
#
# Usage: steps/tune_changes.sh [--nj N] [--cmd CMD] DATA EXP
set -euo pipefail

nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh
data=$1 exp=$2
dir=$exp/changes

claim "$dir" "$exp/tuned/change.conf" "$exp"/results/change_{curves,systems}.tsv
rm -rf "$dir"
$cmd JOB=1:1 "$dir/log/sweep.JOB.log" local/sweep_trees.py "$data" "$exp"
$cmd JOB=1:"$nj" "$dir/log/online.JOB.log" \
  local/detect_online.py --job JOB --nj "$nj" "$data" "$exp"
$cmd JOB=1:"$nj" "$dir/log/groups.JOB.log" \
  local/cross_groups.py --job JOB --nj "$nj" "$data" "$exp"
$cmd JOB=1:1 "$dir/log/compare.JOB.log" local/compare_detectors.py "$data" "$exp"
