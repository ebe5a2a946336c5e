_BASE_: Base-Paper.yaml
MODEL:
  COUNTER:
    NAME: MSRCounter
    IN_FEATURES: [p3, p4, p5, p6, p7]
OUTPUT_DIR: output/paper_msr
