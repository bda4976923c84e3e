#!/usr/bin/env bash
# Trains the shipped weights: shipped.sh DATA OUTPUT [further arguments of `zhengzi train`]
# Run it again to resume. It reads only corpus/, train/ and confusion/ of DATA.
set -euo pipefail
data=$1 output=$2
shift 2
split="$output.data"
mkdir -p "$split"

arguments=()
for share in news:10 law:13 tech:15 government:7 essays_unedited:8 encyclopedia:11 \
    chat_unedited:3 everyday:4; do
  name=${share%:*}
  gzip -dc "$data/corpus/$name.txt.gz" | sed -n '501,$p' >"$split/$name.txt"
  gzip -dc "$data/corpus/$name.txt.gz" | sed -n '1,250p' >"$split/$name.validation.txt"
  arguments+=(--text "$split/$name.txt:${share#*:}" --validation-text "$split/$name.validation.txt")
done

sed -n '1,4000p' "$data/train/cscd_ns_dev.tsv" >"$split/posts.tsv"
sed -n '4001,$p' "$data/train/cscd_ns_dev.tsv" >"$split/posts.validation.tsv"
cut -f2 "$split/posts.tsv" "$data/train/wang_sample.tsv" >"$split/posts.txt"

# No medical corpus may be used, so the sentences on health in the others are drawn more often.
cat "$split"/{tech,encyclopedia,news,essays_unedited,everyday}.txt |
  grep -E '患|病|症|药|医|疗|炎|癌|瘤|血|疼|痛|肝|肾|肺|胃|肠|孕|菌|细胞|激素|皮肤|手术|饮食' |
  grep -Ev '总书记|疫情|医保' >"$split/health.txt"

exec torchrun --nproc-per-node "${PROCESSES:-2}" --master-addr 127.0.0.1 -m zhengzi_server train \
  --base google-bert/bert-base-chinese --look-alikes "$data/confusion/shape.tsv" \
  "${arguments[@]}" --text "$split/health.txt:10" --text "$split/posts.txt:5" \
  --pairs "$split/posts.tsv:12" --pairs "$data/train/wang_sample.tsv:2" \
  --validation-pairs "$split/posts.validation.tsv" --steps 1650 --output "$output" "$@"
