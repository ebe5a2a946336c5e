_BASE_: Base-Proposals.yaml
MODEL:
  PROPOSALS:
    STRIDES: [4, 8, 16]
OUTPUT_DIR: output/attentionmask_s4_s16
