# One detector for clusters and for berries, and no counter.
_BASE_: detector.yaml
MODEL:
  PARTCOUNT:
    DETECTOR_SIZE: 1280
  ANCHOR_GENERATOR:
    SIZES: [[13, 18], [55, 85], [125, 185]]
  RETINANET:
    NUM_CLASSES: 2
DATASETS:
  TRAIN: [wgisd_global_train]
  TEST: []
OUTPUT_DIR: output/paper/global_count
