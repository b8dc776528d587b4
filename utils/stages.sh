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

_running_stage=
_any_stage_ran=false
_base_conf=${BINSHIFT_CONF:-conf}

stage() {
  local number=$1 name=$2
  shift 2
  _finish_stage
  ((stage <= number && number <= stop_stage)) || return 1

  export BINSHIFT_CONF=$_base_conf
  if [[ -e $data/synthetic ]]; then # tiny sizes, under any settings of the user's
    BINSHIFT_CONF=${_base_conf%%:*}:conf/synthetic${_base_conf#"${_base_conf%%:*}"}
  fi
  # `set -e` is off inside the condition of an `if`, hence the exits.
  utils/stamp.py --name="$name" --corpus="$corpus" "${@/#/--}" -- "$data" "$exp" begin "$number" || exit
  _running_stage=$number
  _any_stage_ran=true
  printf '[%d:%02d] Stage %d: %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$number" "$name" >&2
}

end_stages() {
  _finish_stage
  if ! $_any_stage_ran; then
    echo "$0: there is no stage from --stage $stage to --stop-stage $stop_stage" >&2
    exit 2
  fi
}

_finish_stage() {
  [[ -z $_running_stage ]] || utils/stamp.py -- "$data" "$exp" finish "$_running_stage" || exit
  _running_stage=
}

mkdir -p -- "$exp/.stages" "$data/.stages"
exec 8<>"$exp/.stages/lock" 9<>"$data/.stages/lock"

# Other launchers, such as queue.pl, may start their jobs in a fresh environment.
if [[ $cmd != utils/run.py* && $cmd != utils/slurm.py* ]]; then
  export BINSHIFT_LAUNCHER=$cmd
  cmd=utils/pass_conf.sh
fi
