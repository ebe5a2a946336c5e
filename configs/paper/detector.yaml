# The one detector of Table 4.
_BASE_: Base.yaml
MODEL:
  PARTCOUNT:
    TRAIN: detector
OUTPUT_DIR: output/paper/detector
