#!/usr/bin/env bash
# Diarizes data directories into EXP/diarization/NAME/SET. With no DIR, it takes every DATA/conv_*
# that isn't trained on. steps/evaluate.sh explains the options.
# Usage: steps/diarize.sh [--nj N] [--cmd CMD] [--model DIR|bundled] [--name NAME] [--variants true]
#                         [--embedder NETWORK] [--embeddings SCP] DATA EXP [DIR...]
set -euo pipefail
nj=2
cmd=utils/run.py
model= # by default, EXP/model
name=  # by default `default`, or `accurate` with --embedder
variants=false
embedder=
embeddings=
. utils/parse_options.sh
. utils/outputs.sh
data=$1 exp=$2 dirs=("${@:3}")

model=${model:-$exp/model}
[[ $model != bundled ]] || model=
[[ -n $name || -z $embedder ]] || name=accurate
name=${name:-default}
[[ $name =~ ^[[:alnum:]][[:alnum:]_.+-]*$ ]] || _refuse_option "--name takes one word, not '$name'"
if ((${#dirs[@]} == 0)); then
  for wav in "$data"/conv_*/wav.scp; do
    [[ $wav == *[Tt][Rr][Aa][Ii][Nn]/wav.scp ]] || dirs+=("${wav%/wav.scp}")
  done
fi

out=$exp/diarization/$name parts=$exp/diarization_jobs/$name outputs=()
for dir in "${dirs[@]}"; do
  outputs+=("$out/$(basename "$dir")")
  [[ $name != default ]] || outputs+=("$exp/diarization/count_given/$(basename "$dir")")
done
local/collect_diarization.py --check "$parts" "$out" "${dirs[@]}"
mkdir -p "$exp/.stages"
claim "$parts" "${outputs[@]}"
rm -rf "$parts"
$cmd JOB=1:"$nj" "$parts/log/diarize.JOB.log" \
  local/diarize.py --job JOB --nj "$nj" --model="$model" --variants "$variants" \
  --embedder="$embedder" --embeddings="$embeddings" "$parts/sets" "${dirs[@]}"
rm -rf "${outputs[@]}"
local/collect_diarization.py "$parts/sets" "$out" "${dirs[@]}"
rm -rf "$parts/sets"
for dir in "${dirs[@]}"; do # the recipe's run with the count given is a system of its own
  set=$(basename "$dir")
  if [[ $name == default && -f $out/$set/variants/count_given ]]; then
    mkdir -p "$exp/diarization/count_given/$set"
    cp "$out/$set/variants/count_given" "$exp/diarization/count_given/$set/rttm"
  fi
done
