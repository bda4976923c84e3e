#!/usr/bin/env bash
# Trains each ablation from the base model at one small budget: ablations.sh DATA OUTPUT
# Run it again to resume. `python -m zhengzi_loadtests.ablation_study` compares the results.
set -euo pipefail
data=$1 output=$2
source "$(dirname "$0")/open_data.sh" "$data" "$output.data"

sources=(--pairs "$split/posts.tsv:1")
for name in news law tech essays_unedited encyclopedia; do
  head -n 2000 "$split/$name.txt" >"$split/$name.sample.txt"
  sources+=(--text "$split/$name.sample.txt:2")
done
# Too few to calibrate on, so that the networks are compared and not their calibrations.
head -n 50 "$split/posts.validation.tsv" >"$split/few.tsv"

OMP_NUM_THREADS=1 xargs -L 1 -P "${PROCESSES:-2}" \
  zhengzi train --base google-bert/bert-base-chinese "${sources[@]}" \
  --validation-pairs "$split/few.tsv" --steps 120 <<VARIANTS
--output "$output/whole"
--output "$output/another_seed" --seed 1
--output "$output/no_glyph_encoder" --set network.glyph=false --set loss.glyph=0
--output "$output/no_pinyin_encoder" --set network.pinyin=false
--output "$output/no_pinyin_components" --set network.pinyin_components=false
--output "$output/no_consistent_masking" --set masking.consistent=false
--output "$output/no_pronunciation_loss" --set loss.pronunciation=0
--output "$output/input_fusion" --set network.input_fusion=true
VARIANTS
