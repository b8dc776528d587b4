#!/usr/bin/env bash
# Change detection with the speaker models: train the judge and tune on dev, then run the refined
# detector and the stream on test. Leaves what the model needs in EXP/tuned.
#
# Usage: steps/refine_changes.sh [--nj N] [--cmd CMD] DATA EXP
set -euo pipefail

nj=2
cmd=utils/run.py
. utils/parse_options.sh
data=$1 exp=$2
dir=$exp/refine

rm -rf "$dir" "$exp"/changes/{refined,stream,conversations.*}
$cmd JOB=1:1 "$dir/log/train.JOB.log" local/train_change_classifier.py "$data" "$exp"
$cmd JOB=1:"$nj" "$dir/log/try.JOB.log" local/try_refined.py --job JOB --nj "$nj" "$data" "$exp"
local/choose_refined.py "$exp"
$cmd JOB=1:"$nj" "$dir/log/detect.JOB.log" \
  local/detect_refined.py --job JOB --nj "$nj" "$data" "$exp"
$cmd JOB=1:1 "$dir/log/compare.JOB.log" local/compare_detectors.py "$data" "$exp"
