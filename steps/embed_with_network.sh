#!/usr/bin/env bash
# A network's embedding of each utterance in DIR, left in OUT under the names that i-vectors have.
# Usage: steps/embed_with_network.sh [--nj N] [--cmd CMD] [--model MODEL] EMBEDDER DIR OUT
set -euo pipefail
nj=2
cmd=utils/run.py
model= # with a model, the network's vectors are joined with that model's, as --accurate does
. utils/parse_options.sh
. utils/outputs.sh

embedder=$1 dir=$2 out=$3
claim "$out"
rm -rf "$out"
$cmd JOB=1:"$nj" "$out/log/embed.JOB.log" \
  local/embed_with_network.py --job JOB --nj "$nj" --embedder "$embedder" --model="$model" \
  "$dir" "$out"
cp "$dir/utt2spk" "$out"
utils/merge_lists.sh "$out/utt2num_frames" "$out"/utt2num_frames.*
utils/merge_lists.sh "$out/ivector.scp" "$out"/vectors.*.scp
