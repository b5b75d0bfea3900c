#!/bin/bash
#SBATCH --job-name=allpairs-scaling
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=01:00:00

# Strong and weak scaling on 1, 2, 4 and 8 real nodes. Submit it from a folder
# that every node sees, with allpairs on the PATH and your MPI module loaded:
#
#   sbatch scaling.sbatch                 # generates 4,096 proteomes, 4 GB
#   sbatch scaling.sbatch proteomes/ -k 5 # or give the arguments of allpairs run
#
# Set MPI_PLUGIN=pmi2 for the MPICH family, and PRICE to that of a node-hour.

set -eu
results="scaling-$SLURM_JOB_ID"

if [ $# -eq 0 ]; then
    allpairs bench generate -o "$results/proteomes" --count 4096
    set -- "$results/proteomes"
fi

scaling() {
    allpairs bench scaling -o "$results" --launcher "srun --mpi=${MPI_PLUGIN:-pmix}" \
        --nodes 1,2,4,8 --per-node "1x$SLURM_CPUS_ON_NODE" --price "${PRICE:-0}" "$@"
}
scaling -- run "$@"
scaling --weak -- run "$@"
