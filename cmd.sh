# shellcheck shell=bash
# Where jobs run. Any launcher that follows Kaldi's convention, `$cmd JOB=1:N log command`,
# will do; docs/jobs.md has the options.

export cmd="utils/run.py"

# export cmd="utils/slurm.py --mem 4G --partition=cpu"
# export cmd="queue.pl --mem 4G"
