# shellcheck shell=bash
# Source this in a script that writes under data/ or exp/, and name its outputs before it starts:
#
#   claim "$exp/trees" "$dir/feats.scp"
#
# The script stops if they hold a file that the recipe didn't write, or that was changed since.
# Otherwise, what is there when the script ends counts as the recipe's.
#
# `in_background COMMAND...` runs beside what follows, until `wait_for_background`.

_claimed=()
_background=()
_held_by_caller=${BINSHIFT_CLAIMED:-}

claim() {
  utils/claim.py claim -- "$@" || exit
  _claimed+=("$@")
  BINSHIFT_CLAIMED=$(printf '%s\n' "$@" "${BINSHIFT_CLAIMED:-}")
  export BINSHIFT_CLAIMED
}

release_claims() {
  BINSHIFT_CLAIMED=$_held_by_caller
  ((${#_claimed[@]} == 0)) || utils/claim.py release -- "${_claimed[@]}" || exit
  _claimed=()
}

in_background() {
  set -m # in a process group of its own, so that all of it can be stopped
  "$@" </dev/null &
  set +m
  _background+=($!)
  sleep 0.1 # until the command has started, bash's child drops a signal to stop
}

wait_for_background() {
  while ((${#_background[@]})); do
    wait "${_background[0]}" || exit
    _background=("${_background[@]:1}")
  done
}

_on_exit() {
  local pid
  for pid in ${_background[@]+"${_background[@]}"}; do
    kill -- "-$pid" 2>/dev/null || true
    wait "$pid" 2>/dev/null || true
  done
  release_claims
}
trap _on_exit EXIT
