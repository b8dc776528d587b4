#!/usr/bin/env bash
# Trains and tunes --accurate for an embedding network, adds it to EXP/model, and tests it.
# Usage: steps/accurate.sh [--nj N] [--cmd CMD] [--stage N] [--name NAME] NETWORK DATA EXP
set -euo pipefail
nj=2
cmd=utils/run.py
stage=0
name=   # of its folders and its rows in the report; by default, from NETWORK
every=2 # the networks are slow, so tuning takes every second spliced conversation
. utils/parse_options.sh
. utils/outputs.sh
embedder=$1 data=$2 exp=$3
jobs=(--nj "$nj" --cmd "$cmd")

if [[ -z $name ]]; then
  name=${embedder%.onnx} && name=${name%/model} && name=$(basename -- "${name%/onnx}")
fi
dir=$exp/accurate/$name
draft=$dir/model # a copy of the model to work in: EXP/model never holds untuned settings
trained=$draft/accurate/$name

# Replaces one section of accurate.conf by the settings in a file.
set_section() {
  { grep -v "^--$1\." "$trained/accurate.conf" && sed "s/^--/--$1./" "$2"; } >"$dir/accurate.conf"
  mv "$dir/accurate.conf" "$trained"
}

if [[ ! -f $exp/model/model.conf ]]; then
  echo "$0: there is no model in $exp/model; run stage 9 first" >&2 && exit 1
fi

claim "$dir" "$exp/model/accurate/$name"

if ((stage <= 0)); then
  local/list_network_training.py "$data"
  for set in wide/train_network narrow/train_network_phone; do
    steps/embed_with_network.sh "${jobs[@]}" "$embedder" "$data/${set#*/}" "$dir/vectors/$set"
  done
fi

if ((stage <= 1)); then
  rm -rf "$draft" && cp -R "$exp/model" "$draft" && rm -rf "$draft/accurate"
  $cmd "$dir/log/backends.log" local/train_network_backends.py --embedder "$embedder" \
    "$dir/vectors" "$trained" "$dir/joined_backends"
  $cmd "$dir/log/tune.log" local/tune_diarization.py --embedder "$embedder" --every "$every" \
    "$data" "$draft" "$dir/diarization.conf"
  set_section diarization "$dir/diarization.conf"
fi

if ((stage <= 2)); then
  for set in wide/{dev,test}_short narrow/{dev,test}_short_phone; do
    steps/embed_with_network.sh "${jobs[@]}" --model "$draft" \
      "$embedder" "$data/${set#*/}" "$dir/joined/$set"
  done
fi

if ((stage <= 3)); then
  steps/cluster_segments.sh "${jobs[@]}" --only-default true --embedder "$name" \
    "$dir/joined" "$dir/joined_backends" "$exp/clustering_$name"
  set_section pool "$exp/clustering_$name/pool.conf"
fi

mkdir -p "$exp/model/accurate"
rm -rf "$exp/model/accurate/$name" && cp -R "$trained" "$exp/model/accurate"
steps/diarize.sh "${jobs[@]}" --embedder "$embedder" "$data" "$exp"
