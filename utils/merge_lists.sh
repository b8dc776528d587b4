#!/usr/bin/env bash
# Joins the lists that jobs wrote into one sorted list, which appears whole or not at all.
# Usage: utils/merge_lists.sh OUT PART...
set -euo pipefail

LC_ALL=C sort -s -t ' ' -k1,1 "${@:2}" >"$1.partial"
mv "$1.partial" "$1"
