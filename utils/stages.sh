# shellcheck shell=bash disable=SC2154
# Numbered stages that can be resumed. Source this under `set -e`, with $stage, $stop_stage, $data,
# $exp, $corpus and $cmd set:
#
#   if stage 5 "UBM" after=2 conf=ubm,features; then
#     ...
#   fi
#   end_stages
#
# A stage counts as finished when the script reaches the next `stage` or `end_stages`.

. utils/outputs.sh

_running_stage=
_any_stage_ran=false
_base_conf=${BINSHIFT_CONF:-conf}

stage() {
  local number=$1 name=$2
  shift 2
  _finish_stage
  ((stage <= number && number <= stop_stage)) || return 1

  local sizes='' heading # those that follow the corpus go under any settings of the user's
  if [[ -e $data/synthetic ]]; then
    sizes=:conf/synthetic
  elif [[ -d $data/.sizes ]] && ((number > 0)); then
    sizes=:${data//:/%3A}/.sizes
  fi
  export BINSHIFT_CONF=${_base_conf%%:*}$sizes${_base_conf#"${_base_conf%%:*}"}
  printf -v heading '[%d:%02d] Stage %d: %s' $((SECONDS / 60)) $((SECONDS % 60)) "$number" "$name"
  # `set -e` is off inside the condition of an `if`, hence the exits.
  utils/stamp.py --name="$name" --heading="$heading" --corpus="$corpus" "${@/#/--}" \
    -- "$data" "$exp" begin "$number" || exit
  _running_stage=$number
  _any_stage_ran=true
}

end_stages() {
  _finish_stage
  if ! $_any_stage_ran; then
    echo "$0: there is no stage from --stage $stage to --stop-stage $stop_stage" >&2
    exit 2
  fi
}

_finish_stage() {
  wait_for_background
  release_claims
  [[ -z $_running_stage ]] || utils/stamp.py -- "$data" "$exp" finish "$_running_stage" || exit
  _running_stage=
}

mkdir -p -- "$exp/.stages" "$data/.stages"
exec 8<>"$exp/.stages/lock" 9<>"$data/.stages/lock"

. utils/launcher.sh
