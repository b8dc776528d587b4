#!/usr/bin/env bash
# Splice records with known speaker changes: DATA/dev_mixed to tune on and DATA/test_mixed to test.
#
# Usage: steps/splice_records.sh [--nj N] [--cmd CMD] DATA EXP
set -euo pipefail

nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh
data=$1 exp=$2

for set in dev test; do
  dir=$exp/records/$set
  owner=$(local/list_records.py --owner "$dir" "$data/${set}_mixed")
  if [[ $owner == user ]]; then
    echo "$data/${set}_mixed holds your own lists; using them as they are" >&2
    continue
  fi
  claim "$dir"
  rm -rf "$dir"
  $cmd JOB=1:"$nj" "$dir/log/trim.JOB.log" \
    local/trim_sources.py --job JOB --nj "$nj" "$data/$set" "$dir"
  utils/merge_lists.sh "$dir/sources.scp" "$dir"/sources.*.scp
  $cmd JOB=1:"$nj" "$dir/log/splice.JOB.log" \
    local/splice_records.py --job JOB --nj "$nj" "$data/$set" "$dir"
  local/list_records.py "$dir" "$data/${set}_mixed"
  rm "$dir"/sources.* "$dir"/rttm.*
done
