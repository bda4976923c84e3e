#!/usr/bin/env bash
# Trains the shipped weights: shipped.sh DATA OUTPUT
# Run it again to resume. It reads only corpus/, train/ and confusion/ of DATA.
set -euo pipefail
data=$1 output=$2
source "$(dirname "$0")/open_data.sh" "$data" "$output.data"

train --base google-bert/bert-base-chinese --look-alikes "$data/confusion/shape.tsv" \
  "${first_mix[@]}" --set masking.particle=0 --steps 1650 --output "$output.first"
train --checkpoint "$output.first" "${second_mix[@]}" --seed 1 --steps 480 --output "$output"
