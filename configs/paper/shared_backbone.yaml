_BASE_: Base.yaml
MODEL:
  COUNTER:
    FEATURES: shared
OUTPUT_DIR: output/paper/shared_backbone
