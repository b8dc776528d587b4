#!/usr/bin/env bash
# Create .venv with the locked versions and this checkout installed in it. Once that is done this
# takes no time and needs no network.
#
# usage: utils/setup.sh [--dev]     --dev adds the tools for tests and benchmarks
# It uses $PYTHON if set, or else the version in .python-version, or else any later python3.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  "") locks=(requirements.lock) ;;
  --dev) locks=(requirements.lock requirements-dev.lock) ;;
  *) echo "usage: $0 [--dev]" >&2 && exit 2 ;;
esac

fail() {
  echo "$0: $1" >&2
  exit 1
}

version=$(<.python-version)

recent_enough() {
  "$1" -c "import sys; sys.exit(sys.version_info < (${version/./, }))" 2>/dev/null
}

find_python() {
  local python
  for python in "${PYTHON:-python$version}" python3; do
    if recent_enough "$python"; then
      echo "$python"
      return
    fi
    [[ -z ${PYTHON:-} ]] || break
  done
  fail "needs Python $version or later; install it, or name it with PYTHON=/path/to/python"
}

# install FILE PIP_ARGUMENTS...: unless that was done with FILE as it is now, in this very folder.
install() {
  local stamp=.venv/installed-$1 state
  state="$(pwd -P) $(cksum <"$1")"
  [[ -f $stamp && $(<"$stamp") == "$state" ]] && return
  echo "Installing $1 into .venv" >&2
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps "${@:2}" >&2 ||
    fail "could not install $1; see pip's message above"
  echo "$state" >"$stamp"
}

if ! recent_enough .venv/bin/python; then
  [[ ! -x .venv/bin/python ]] || fail ".venv has a Python before $version; remove it and run again"
  python=$(find_python)
  rm -f .venv/installed-*
  "$python" -m venv .venv || fail "could not create .venv; on Debian, install python3-venv"
fi
if [[ ! -e .venv/bin/pip3 ]]; then # its creation was interrupted, or another tool made it
  .venv/bin/python -m ensurepip >&2 || fail ".venv has no pip; on Debian, install python3-venv"
fi
for lock in "${locks[@]}"; do
  install "$lock" --requirement "$lock"
done
install pyproject.toml --editable .
