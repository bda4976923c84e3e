#!/usr/bin/env bash
# The papers' fine-tuning of the shipped weights on SIGHAN's training sets: sighan.sh DATA OUTPUT
# Those sets are for research only, and so is the result.
set -euo pipefail
data=$1 output=$2 split=$2.data
source "$(dirname "$0")/train.sh"
mkdir -p "$split"

# Nearly every row has an error, so every Nth target also serves as a clean sentence.
with_clean() { awk -F'\t' -v OFS='\t' '{print} NR % '"$1"' == 0 {print $2, $2}'; }
awk 'NR % 16' "$data/train_restricted/sighan.tsv" | with_clean 3 >"$split/sighan.tsv"
awk 'NR % 16 == 0' "$data/train_restricted/sighan.tsv" | with_clean 1 >"$split/sighan.validation.tsv"

train --pairs "$split/sighan.tsv" --validation-pairs "$split/sighan.validation.tsv" \
  --set loss.pronunciation_weighting=fully-adaptive --steps 240 --output "$output"
