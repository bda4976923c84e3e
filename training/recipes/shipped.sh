#!/usr/bin/env bash
# Trains the shipped weights: shipped.sh DATA OUTPUT
# Run it again to resume. It reads only corpus/, train/ and confusion/ of DATA.
set -euo pipefail
data=$1 output=$2
source "$(dirname "$0")/open_data.sh" "$data" "$output.data"

few_real_slips=(--set masking.observed=0.09 --set masking.observed_character=0)
train --base google-bert/bert-base-chinese --look-alikes "$data/confusion/shape.tsv" \
  "${first_mix[@]}" "${few_real_slips[@]}" --set masking.particle=0 \
  --steps 1650 --output "$output.first"
train --checkpoint "$output.first" "${second_mix[@]}" "${few_real_slips[@]}" \
  --set masking.particle=0.15 --seed 1 --steps 480 --output "$output.second"
train --checkpoint "$output.second" "${third_mix[@]}" --set masking.characters_per_extra_error=24 \
  --set trainer.learning_rate=0.0006 --set trainer.decay_share=0.8 --set trainer.mask_rate=0.05 \
  --seed 2 --steps 3200 --output "$output.third"
train --checkpoint "$output.third" "${fourth_mix[@]}" --set masking.characters_per_extra_error=24 \
  --set masking.shape=0.12 --set trainer.learning_rate=0.0005 --set trainer.decay_share=0.8 \
  --set trainer.mask_rate=0.05 --set trainer.starting_share=0.4 \
  --seed 3 --steps 2400 --output "$output"
