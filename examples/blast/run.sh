#!/bin/bash
# Searches a preloaded protein database with files of 100 queries.
# Usage: run.sh [LAUNCHER...], in an empty folder. Needs allpairs and ncbi-blast+.
set -euo pipefail

# Two related proteomes: one becomes the database, and the other the queries.
allpairs bench generate -o proteomes --count 2 --size 90000
makeblastdb -in proteomes/s1.faa -dbtype prot -out db/proteins > /dev/null
mkdir -p queries
awk '/^>/ && n++ % 100 == 0 { file = sprintf("queries/q%02d.faa", n / 100) } { print > file }' proteomes/s2.faa
gzip -nf queries/*.faa # blastp cannot read these, but tasks get them unpacked

"$@" allpairs map queries/ -o hits --preload db/ \
	--exec 'blastp -query {in} -db {preload}/proteins -evalue 1e-5 -outfmt 6 -num_threads {threads}'

cat hits/q*.out > hits.tsv
