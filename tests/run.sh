#!/usr/bin/env bash
# Run the tests, creating .venv first if need be. Arguments go to pytest:
#   tests/run.sh                      all of them
#   tests/run.sh tests/formats -k wav some
# A test that lacks an outside program or the real corpus is skipped, and the summary says why.
set -euo pipefail
cd "$(dirname "$0")/.."

utils/setup.sh --dev
# shellcheck source=path.sh
. ./path.sh
exec python -m pytest "$@"
