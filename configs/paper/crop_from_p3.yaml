_BASE_: Base.yaml
MODEL:
  COUNTER:
    FEATURES: detector
OUTPUT_DIR: output/paper/crop_from_p3
