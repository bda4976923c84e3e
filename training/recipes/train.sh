# `zhengzi train` in a process for each core, for the recipes: source train.sh
train() {
  torchrun --nproc-per-node "${PROCESSES:-2}" --master-addr 127.0.0.1 -m zhengzi_server train "$@"
}
