#!/usr/bin/env bash
# Run the benchmarks, each beside its peers and with one thread, and print Markdown tables.
# Usage: tests/bench/run.sh [NAME...]    (NAME as in bench_NAME.py; all of them by default)
set -euo pipefail
cd "$(dirname "$0")/../.."

utils/setup.sh --dev
# shellcheck source=path.sh
. ./path.sh  # one thread

if [ $# -eq 0 ]; then
  for file in tests/bench/bench_*.py; do
    name=${file#tests/bench/bench_}
    set -- "$@" "${name%.py}"
  done
fi

status=0
for name in "$@"; do
  PYTHONPATH=tests/bench python -c 'import harness, sys; harness.run(sys.argv[1])' "$name" || status=1
done
exit "$status"
