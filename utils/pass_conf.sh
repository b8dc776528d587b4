#!/usr/bin/env bash
# Run jobs through $BINSHIFT_LAUNCHER, with the search path for settings in their command.
# usage: utils/pass_conf.sh [--option value ...] [JOB=1:N] LOG COMMAND...
set -euo pipefail

read -ra launcher <<<"$BINSHIFT_LAUNCHER"
while [[ $1 == --* ]]; do
  launcher+=("$1" "$2")
  shift 2
done
if [[ $1 =~ ^[A-Za-z_]+=[0-9]+(:[0-9]+)?$ ]]; then
  launcher+=("$1")
  shift
fi
exec "${launcher[@]}" "$1" env "BINSHIFT_CONF=${BINSHIFT_CONF:-conf}" "${@:2}"
