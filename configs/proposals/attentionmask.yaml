# S8 to S128: the defaults.
_BASE_: Base-Proposals.yaml
OUTPUT_DIR: output/attentionmask
