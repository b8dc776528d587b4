#!/usr/bin/env bash
# Trains by EM: jobs stream their shares of the speech, and the update sums their statistics.
# Usage: steps/run_em.sh [--nj N] [--cmd CMD] ubm|variability DATA EXP
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh

train=(local/train_"$1".py --nj "$nj" "$2" "$3")
dir=$3/$1
claim "$dir" "$3"/model_parts/{wide,narrow}/"$1".ark
rm -rf "$dir"

$cmd JOB=1:2 "$dir/log/start.JOB.log" "${train[@]}" start --job JOB --nj 2 # a job for each band
for ((n = 1; n <= $(<"$dir/num_iterations"); n++)); do
  $cmd JOB=1:"$nj" "$dir/log/accumulate.$n.JOB.log" "${train[@]}" accumulate --job JOB
  $cmd "$dir/log/update.$n.log" "${train[@]}" update
  sed -n "s/^objective/  iteration $n: objective/p" "$dir/log/update.$n.log" >&2
done
