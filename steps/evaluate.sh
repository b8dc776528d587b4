#!/usr/bin/env bash
# Diarizes data directories with any model, scores those that have an rttm, and writes the report.
# It trains nothing, and needs no earlier stage. Run it from the repository root.
#
# Usage: steps/evaluate.sh [OPTIONS] DIR...
#  e.g.: steps/evaluate.sh --model bundled --nj 8 data/conv_ami
#
#   --exp EXP            results go to EXP/diarization/NAME/SET, the report to EXP (default: exp)
#   --model DIR|bundled  by default EXP/model, or the bundled model if there is none
#   --name NAME          of the system in the report; by default, after the model
#   --embedder NETWORK   run --accurate with this network
#   --embeddings SCP     cluster these, one for each of the model's subsegments
#   --variants true      also run other clustering methods, delays, steps and the true count
#   --nj N, --cmd CMD    as for run.sh
#   --overwrite true     replace even files that the recipe did not write
set -euo pipefail
exp=exp model='' name='' embedder='' embeddings='' variants=false nj=2 overwrite=false
. ./cmd.sh
. utils/parse_options.sh
(($#)) || _refuse_option "name at least one data directory"
data=$(dirname -- "$1")
for dir; do
  [[ $(dirname -- "$dir") -ef $data ]] || _refuse_option "$dir is not a directory beside $1"
done
utils/setup.sh
. ./path.sh
. utils/launcher.sh
export BINSHIFT_OVERWRITE=$overwrite

if [[ -z $model ]]; then
  [[ -e $exp/model ]] && model=$exp/model || model=bundled
fi
if [[ -z $name ]]; then
  [[ $model -ef $exp/model ]] && name=default || name=$(basename -- "$model" | tr -c '[:alnum:].+\n-' _)
  [[ -z $embedder ]] || name=${name/#default/}_accurate
  [[ -z $embeddings ]] || name=${name/#default/}_own_embeddings
  name=${name#_}
fi
echo "Diarizing with the model $model, into $exp/diarization/$name" >&2

steps/diarize.sh --nj "$nj" --cmd "$cmd" --model "$model" --name "$name" --variants "$variants" \
  --embedder="$embedder" --embeddings="$embeddings" "$data" "$exp" "$@"
for dir; do
  if [[ -f $dir/rttm ]]; then
    local/report.py "$data" "$exp"
    exit
  fi
done
echo "There is no rttm to score against, so there is no report" >&2
