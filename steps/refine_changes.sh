#!/usr/bin/env bash
# Change detection with the speaker models: train the change classifier and tune on dev, then run
# the refined detector and the stream on test. Leaves what the model needs in EXP/tuned.
#
# Usage: steps/refine_changes.sh [--nj N] [--cmd CMD] DATA EXP
set -euo pipefail

nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh
data=$1 exp=$2
dir=$exp/refine

claim "$dir" "$exp"/{changes,tuned} "$exp/results/change_systems.tsv"
rm -rf "$dir" "$exp"/changes/{refined,stream*,conversations.*}
for script in train_change_classifier tune_refined tune_stream; do
  $cmd JOB=1:1 "$dir/log/$script.JOB.log" "local/$script.py" "$data" "$exp"
done
for script in detect_refined run_stream; do
  $cmd JOB=1:"$nj" "$dir/log/$script.JOB.log" \
    "local/$script.py" --job JOB --nj "$nj" "$data" "$exp"
done
$cmd JOB=1:1 "$dir/log/compare.JOB.log" local/compare_detectors.py "$data" "$exp"
