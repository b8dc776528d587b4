#!/usr/bin/env bash
# Trains binshift and reproduces both papers. With no corpus, it runs on generated voices.
#
# Usage: ./run.sh [--stage N] [--stop-stage M] [--corpus DIR|librispeech] [--nj N]
#                 [--data DIR] [--exp DIR] [--embedder ONNX_OR_HUB_NAME] [--overwrite true]
#
# Settings are in conf/, and cmd.sh says where jobs run. docs/stages.md describes each stage.
set -euo pipefail

stage=0
stop_stage=10
corpus=
nj=2
data=data
exp=exp
embedder= # also train and score --accurate with this network
overwrite=false # replace even files that the recipe did not write

caller=$PWD
cd "$(dirname "$0")"
. ./cmd.sh
. utils/parse_options.sh
(($# == 0)) || { echo "$0: unexpected argument '$1'; see --help" >&2 && exit 2; }
[[ -z $corpus || ! -e $caller/$corpus ]] || corpus=$caller/$corpus
[[ -z $embedder || ! -e $caller/$embedder ]] || embedder=$caller/$embedder
utils/setup.sh
. ./path.sh
. utils/stages.sh
export BINSHIFT_OVERWRITE=$overwrite
jobs=(--nj "$nj" --cmd "$cmd")

if stage 0 "List the corpus" conf=corpus,sizes; then
  local/prepare_data.py --corpus "$corpus" "$data"
fi

if stage 1 "Splice, cut and augment" after=0 \
  conf=records,segments,augment,mfcc,conversations,conversations_train,conversations_overlap; then
  in_background steps/splice_records.sh "${jobs[@]}" "$data" "$exp"
  local/cut_segments.py "$data"
  local/augment.py "$data"
  steps/splice_conversations.sh "${jobs[@]}" "$data" "$exp"
fi

if stage 2 "MFCC, VAD, and overlap and change detection" after=1 \
  conf=mfcc,speech,speech_training,turns_training; then
  claim "$exp"/model_parts/{speech,turns}.ark
  steps/make_mfcc.sh "${jobs[@]}" "$exp" "$data"/{conv_*,*_conv}
  train=(local/train_detectors.py --nj 2 "$data" "$exp/model_parts")
  in_background $cmd "$exp/vad/log/train_turns.log" "${train[@]}" --job 2
  $cmd "$exp/vad/log/train_speech.log" "${train[@]}" --job 1
  steps/make_mfcc.sh --nj $((nj > 1 ? nj - 1 : 1)) --cmd "$cmd" \
    "$exp" "$data"/{train_aug,*_mixed,*_short,*_short_phone} # the trainer keeps a core
  steps/detect_speech.sh "${jobs[@]}" "$exp" "$data"/{train_aug,conv_*,*_short,*_short_phone}
fi

if stage 3 "BinSeg gain trees" after=2 \
  conf=changes/sweep.ml,changes/sweep.i1,changes/sweep.i2,changes/conversations; then
  steps/build_trees.sh "${jobs[@]}" "$data" "$exp"
fi

if stage 4 "Sweep K; off-line and on-line detection" after=3 conf=changes; then
  steps/tune_changes.sh "${jobs[@]}" "$data" "$exp"
fi

if stage 5 "UBM" after=2 conf=bands,ubm; then
  steps/run_em.sh "${jobs[@]}" ubm "$data" "$exp"
fi

if stage 6 "Total variability, x-vector networks, and their vectors" after=5 \
  conf=variability,speaker_network; then
  claim "$exp"/model_parts/{wide,narrow}/network.ark
  train=(local/train_speaker_network.py --nj 2 "$data" "$exp")
  in_background $cmd "$exp/network/log/wide.log" "${train[@]}" --job 1
  $cmd "$exp/network/log/narrow.log" "${train[@]}" --job 2
  steps/run_em.sh "${jobs[@]}" variability "$data" "$exp"
  steps/extract_ivectors.sh "${jobs[@]}" narrow "$data" "$exp" "$data"/*_short_phone
  wait_for_background
  steps/extract_ivectors.sh "${jobs[@]}" wide "$data" "$exp" "$data"/*_short
fi

if stage 7 "PCA, whitening and PLDA" after=6 conf=backend; then
  claim "$exp"/model_parts/{wide,narrow}/{ivector,plda,projection.ark} "$exp/ivectors"
  $cmd JOB=1:2 "$exp/plda/log/train.JOB.log" local/train_backends.py --job JOB --nj 2 "$exp"
fi

if stage 8 "Mean shift on short segments" after=7 conf=clustering,backend; then
  claim "$exp/clustering" "$exp/tuned/pool.conf"
  steps/cluster_segments.sh "${jobs[@]}" "$exp/ivectors" "$exp/model_parts" "$exp/clustering"
  mkdir -p "$exp/tuned" && cp "$exp/clustering/pool.conf" "$exp/tuned"
fi

if stage 9 "Train the count, refine changes, diarize, export the model" after=4,8 \
  conf=changes,refine,stream,subsegments,diarization,count,conversations_count,tuning,accurate,network_sample,network_backend; then
  claim "$exp"/{model,model_parts,tuned,refine,changes,results} \
    "$exp"/diarization/{default,count_given,accurate}
  rm -rf "$exp"/diarization/{default,count_given,accurate} # those of the earlier model
  local/export_model.py "$data" "$exp"
  $cmd "$exp/tuned/log/wccn.log" local/train_wccn.py "$data" "$exp"
  steps/train_count.sh "${jobs[@]}" "$data" "$exp/model_parts" "$exp/count"
  in_background $cmd "$exp/tuned/log/diarization.log" \
    local/tune_diarization.py --every 3 "$data" "$exp/model_parts" "$exp/tuned/diarization.conf"
  steps/refine_changes.sh "${jobs[@]}" "$data" "$exp"
  wait_for_background
  local/export_model.py --tuned "$data" "$exp"
  in_background $cmd "$exp/tuned/log/confidence.log" local/train_confidence.py "$data" "$exp/model"
  $cmd "$exp/tuned/log/calibration.log" local/calibrate_speakers.py "$data" "$exp/model"
  wait_for_background
  steps/diarize.sh "${jobs[@]}" --variants true "$data" "$exp"
  [[ -z $embedder ]] || steps/accurate.sh "${jobs[@]}" "$embedder" "$data" "$exp"
fi

if stage 10 "Score and report" after=9; then
  local/report.py "$data" "$exp"
fi

end_stages
