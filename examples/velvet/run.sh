#!/bin/bash
# Assembles each file of reads by itself.
# Usage: run.sh [LAUNCHER...], in an empty folder. Needs allpairs and velvet.
set -euo pipefail

# Three small genomes, each cut into reads of 100 bases that start 4 apart.
allpairs bench generate -o genomes --alphabet dna --count 3 --size 5000
mkdir -p reads
for genome in genomes/*.fna; do
	awk '!/^>/ { bases = bases $0 }
		END { for (i = 1; i + 99 <= length(bases); i += 4) printf ">r%d\n%s\n", i, substr(bases, i, 100) }' \
		"$genome" > "reads/$(basename "$genome")"
done

"$@" allpairs map reads/ -o assemblies \
	--exec 'velveth {out} 21 -fasta -short {in} && velvetg {out} -cov_cutoff auto -exp_cov auto'
