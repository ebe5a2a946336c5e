_BASE_: Base-Proposals.yaml
MODEL:
  PROPOSALS:
    STRIDES: [16, 24, 32, 48, 64, 96, 128]
    ATTENTION: False
OUTPUT_DIR: output/fastmask
