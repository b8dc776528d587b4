#!/usr/bin/env bash
# Cluster pools of short segments: the mean-shift talk's systems, and the default clusterer, whose
# tuned settings go to OUT/pool.conf. VECTORS holds BAND/SET/ivector.scp, from any embedder; the
# default clusterer takes embedding.scp instead where there is one.
#
# Usage: steps/cluster_segments.sh [--nj N] [--cmd CMD] [--embedder NAME] [--only-default true]
#                                  VECTORS BACKENDS OUT
set -euo pipefail

nj=2
cmd=utils/run.py
embedder=binshift   # its name in the report
only_default=false  # otherwise the talk's systems run too, with the backends in BACKENDS/BAND/ivector
. utils/parse_options.sh
vectors=$1 backends=$2 dir=$3

rm -rf "$dir/runs" "$dir"/{wide,narrow,pool}.conf
$cmd JOB=1:"$nj" "$dir/log/cluster.JOB.log" \
  local/cluster_segments.py --job JOB --nj "$nj" \
  --embedder "$embedder" --only-default "$only_default" "$vectors" "$backends" "$dir"
for band in wide narrow; do
  [ ! -f "$dir/$band.conf" ] || sed "s/^--/--$band./" "$dir/$band.conf"
done > "$dir/pool.conf"
