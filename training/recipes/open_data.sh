# Splits the unrestricted data for the other recipes: source open_data.sh DATA FOLDER
# It sets `first_mix` to `fourth_mix`, lists of arguments for the function `train`.
source "$(dirname "${BASH_SOURCE[0]}")/train.sh"
split=$2
mkdir -p "$split"

validation=(--validation-pairs "$split/posts.validation.tsv")
for name in news law tech government essays_unedited encyclopedia chat_unedited everyday; do
  gzip -dc "$1/corpus/$name.txt.gz" | sed -n '501,$p' >"$split/$name.txt"
  gzip -dc "$1/corpus/$name.txt.gz" | sed -n '1,250p' >"$split/$name.validation.txt"
  validation+=(--validation-text "$split/$name.validation.txt")
done

sed -n '1,4000p' "$1/train/cscd_ns_dev.tsv" >"$split/posts.tsv"
sed -n '4001,$p' "$1/train/cscd_ns_dev.tsv" >"$split/posts.validation.tsv"
cp "$1/train/wang_sample.tsv" "$split/wang.tsv"
cut -f2 "$split/posts.tsv" "$split/wang.tsv" >"$split/posts.txt"

# No medical corpus may be used, so the sentences on health in the others are drawn more often.
cat "$split"/{tech,encyclopedia,news,essays_unedited,everyday}.txt |
  grep -E '患|病|症|药|医|疗|炎|癌|瘤|血|疼|痛|肝|肾|肺|胃|肠|孕|菌|细胞|激素|皮肤|手术|饮食' |
  grep -Ev '总书记|疫情|医保' >"$split/health.txt"

mix() {
  local -n arguments=$1
  shift
  arguments=("${validation[@]}")
  for share; do
    if [[ $share == *.tsv:* ]]; then flag=--pairs; else flag=--text; fi
    arguments+=("$flag" "$split/$share")
  done
}
mix first_mix news.txt:10 law.txt:13 tech.txt:15 government.txt:7 essays_unedited.txt:8 \
  encyclopedia.txt:11 chat_unedited.txt:3 everyday.txt:4 health.txt:10 posts.txt:5 \
  posts.tsv:12 wang.tsv:2
mix second_mix news.txt:9 law.txt:12 tech.txt:15 government.txt:6 essays_unedited.txt:11 \
  encyclopedia.txt:14 chat_unedited.txt:4 everyday.txt:7 health.txt:14 posts.txt:4 \
  posts.tsv:6 wang.tsv:1
mix third_mix news.txt:11 law.txt:12 tech.txt:17 government.txt:6 essays_unedited.txt:11 \
  encyclopedia.txt:16 chat_unedited.txt:4 everyday.txt:5 health.txt:11 posts.txt:4 \
  posts.tsv:3 wang.tsv:0.5
mix fourth_mix news.txt:12 law.txt:13 tech.txt:21 government.txt:7 essays_unedited.txt:12 \
  encyclopedia.txt:16 chat_unedited.txt:4 everyday.txt:3 health.txt:7 posts.txt:3 \
  posts.tsv:2 wang.tsv:0.3
