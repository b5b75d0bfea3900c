#!/bin/bash
# Trains a map on a sample of points, then places the rest, split by split.
# Usage: run.sh [LAUNCHER...], in an empty folder. Needs allpairs and gtm on PATH.
set -euo pipefail

gtm generate 5000 > all.txt
head -n 1000 all.txt > sample.txt
tail -n +1001 all.txt > points.txt
mkdir -p splits
split -d -l 500 --filter 'gzip -n > "$FILE.gz"' points.txt splits/part

gtm train sample.txt > model.json

"$@" allpairs map splits/ -o places --preload model.json --exec 'gtm interpolate {preload} {in}'

cat places/part*.out > places.tsv
