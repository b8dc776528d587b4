# shellcheck shell=bash
# The environment of every stage. Source it from the repository root: . ./path.sh

[[ $PATH == "$PWD/.venv/bin:"* ]] || export PATH="$PWD/.venv/bin:$PWD/utils:$PATH"

# Kaldi's lists are sorted by byte; names in them may still be any UTF-8 text.
export LC_ALL=C PYTHONUTF8=1

# Jobs are the unit of parallelism, so each keeps to one thread.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1
export NUMBA_NUM_THREADS=1

# A job's log shows its progress as it happens.
export PYTHONUNBUFFERED=1

# glibc would hand each batch's arrays back to the kernel, and fault them in again for the next.
export MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=268435456
