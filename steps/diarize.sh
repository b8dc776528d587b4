#!/usr/bin/env bash
# Diarizes every DATA/conv_* with EXP/model, into EXP/diarization/SYSTEM/SET/rttm.
# Usage: steps/diarize.sh [--nj N] [--cmd CMD] [--embedder NETWORK] DATA EXP
set -euo pipefail
nj=2
cmd=utils/run.py
embedder= # run --accurate with this network instead
. utils/parse_options.sh
. utils/outputs.sh
data=$1 exp=$2
parts=$exp/diarization_jobs${embedder:+_accurate}

claim "$parts" "$exp"/diarization/{default,count_given,accurate}
rm -rf "$parts" "$exp/diarization/${embedder:+accurate}"
$cmd JOB=1:"$nj" "$parts/log/diarize.JOB.log" \
  local/diarize.py --job JOB --nj "$nj" --embedder="$embedder" "$data" "$exp" "$parts"
local/collect_diarization.py "$data" "$exp" "$parts"
