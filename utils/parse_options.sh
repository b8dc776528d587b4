# shellcheck shell=bash
# Source this after a script's defaults. `--stop-stage 3` or `--stop-stage=3` then sets stop_stage,
# and "$@" keeps the other arguments. `--help` prints the comment at the top of the script.
#
# As in Kaldi, an option needs a default, and one whose default is true or false takes only those.

_refuse_option() {
  echo "$0: $1 (see $0 --help)" >&2
  exit 2
}

_arguments=()
while (($#)); do
  case $1 in
    -h | --help)
      sed -n -e '1d' -e '/^#/!q' -e '/^# shellcheck/d' -e 's/^# \{0,1\}//p' "$0"
      exit 0
      ;;
    --)
      shift
      break
      ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --*)
      _name=${1#--}
      _name=${_name//-/_}
      [[ $_name =~ ^[a-z][a-z0-9_]*$ && -n ${!_name+set} ]] || _refuse_option "unknown option $1"
      [[ $# -ge 2 && $2 != --* ]] || _refuse_option "$1 needs a value"
      if [[ ${!_name} =~ ^(true|false)$ && ! $2 =~ ^(true|false)$ ]]; then
        _refuse_option "$1 takes true or false, not '$2'"
      fi
      if [[ $_name =~ ^(nj|stage|stop_stage)$ ]]; then
        [[ $2 =~ ^(0|[1-9][0-9]{0,5})$ ]] || _refuse_option "$1 takes a whole number, not '$2'"
        [[ $_name != nj || $2 -gt 0 ]] || _refuse_option "$1 takes 1 or more"
      fi
      printf -v "$_name" %s "$2"
      shift 2
      ;;
    *)
      _arguments+=("$1")
      shift
      ;;
  esac
done
set -- ${_arguments[@]+"${_arguments[@]}"} "$@"
unset _arguments _name
