# shellcheck shell=bash
# Source this once $cmd is set. Other launchers than ours, such as queue.pl, may start their jobs
# in a fresh environment, so those go through utils/pass_conf.sh.
if [[ $cmd != utils/run.py* && $cmd != utils/slurm.py* ]]; then
  export BINSHIFT_LAUNCHER=$cmd
  cmd=utils/pass_conf.sh
fi
