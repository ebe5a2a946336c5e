_BASE_: Base-Paper.yaml
MODEL:
  COUNTER:
    NAME: DRCounter
    IN_FEATURES: [p3]
OUTPUT_DIR: output/paper_dr
