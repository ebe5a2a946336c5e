# The grape model's detector, with a counter that learns from the paper's own dots alone.
_BASE_: grapes.yaml
MODEL:
  WEIGHTS: output/grapes/detector_best.pth
  PARTCOUNT:
    TRAIN: counter
DATASETS:
  TRAIN: [wgisd_countable_train]
  TEST: [wgisd_countable_val]
DATALOADER:
  SHARES: []
  COUNTER_SHARES: []
SOLVER:
  MAX_ITER: 1100  # about the paper's 300 epochs of these 55 clusters
OUTPUT_DIR: output/grapes_countable
