#!/usr/bin/env bash
# Tunes on dev and measures on test: `binshift cluster`, whose settings go to OUT/pool.conf, and the
# systems of Salmun, Opher and Lapidot (2016). The report shows every exp/clustering*/ folder.
#
# Usage: steps/cluster_segments.sh [--nj N] [--cmd CMD] [--embedder NAME] [--only-default true]
#                                  VECTORS [BACKENDS] OUT
#
# For your own vectors, give --embedder NAME and these folders. The backend is trained for them.
#   VECTORS/wide/train_short   vectors of other speakers, such as those of data/train
#   VECTORS/wide/dev_short     of data/dev_short
#   VECTORS/wide/test_short    of data/test_short
# Each holds utt2spk and one of embedding.scp, ivector.scp or xvector.scp. Optional:
#   utt2num_frames in each, so that short segments count for less
#   VECTORS/wide/{crowd_short,held_short}, for tuning pools larger than dev
#   VECTORS/wide/train_long, for the comparison of short and long training segments
#   VECTORS/narrow, the same for telephone audio, with dev_short_phone and so on
#
# BACKENDS has trained backends: BAND for `binshift cluster`, and BAND/ivector for the others. It
# serves the recipe's own vectors, and any that come without train_short.
set -euo pipefail

nj=2
cmd=utils/run.py
embedder=binshift   # its name in the report
only_default=false  # true leaves out the systems of Salmun, Opher and Lapidot (2016)
. utils/parse_options.sh
. utils/outputs.sh
(($# == 2 || $# == 3)) || { echo "$0: expected VECTORS [BACKENDS] OUT; see --help" >&2 && exit 2; }
vectors=$1 backends='' dir=${!#}
(($# == 2)) || backends=$2

claim "$dir"
rm -rf "$dir/runs" "$dir"/{wide,narrow,pool}.conf
$cmd JOB=1:"$nj" "$dir/log/cluster.JOB.log" \
  local/cluster_segments.py --job JOB --nj "$nj" --embedder "$embedder" \
  --only-default "$only_default" --backends="$backends" "$vectors" "$dir"
for band in wide narrow; do
  [ ! -f "$dir/$band.conf" ] || sed "s/^--/--$band./" "$dir/$band.conf"
done > "$dir/pool.conf"
