#!/usr/bin/env bash
# Conversations with exact labels, spliced from single speakers straight into features:
# DATA/{train,overlap,dev}_conv.
# Usage: steps/splice_conversations.sh [--nj N] [--cmd CMD] DATA EXP
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh
. utils/outputs.sh
data=$1 dir=$2/conversations

claim "$dir" "$data"/{train,overlap,dev}_conv/{feats.scp,utt2num_frames}
rm -rf "$dir"
$cmd JOB=1:"$nj" "$dir/log/splice.JOB.log" \
  local/splice_conversations.py --job JOB --nj "$nj" "$data" "$dir"
local/splice_conversations.py --finish "$data" "$dir"
