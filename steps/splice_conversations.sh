#!/usr/bin/env bash
# Conversations with exact labels, spliced from single speakers: DATA/{train,overlap,dev}_conv.
# Usage: steps/splice_conversations.sh [--nj N] [--cmd CMD] DATA EXP
set -euo pipefail
nj=2
cmd=utils/run.py
. utils/parse_options.sh

$cmd JOB=1:"$nj" "$2/conversations/log/splice.JOB.log" \
  local/splice_conversations.py --job JOB --nj "$nj" "$1" "$2"
local/splice_conversations.py --finish "$1" "$2"
