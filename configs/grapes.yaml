# The shipped grape model.
_BASE_: light_density.yaml
MODEL:
  PARTCOUNT:
    SCORE_THRESH: 0.35  # the lowest that keeps precision on val above 0.8
DATASETS:
  TRAIN: [wgisd_clusters_train, wgisd_countable_train, synthetic_grapes_train, synthetic_plain_train, add256_no_grapes_train]
DATALOADER:
  SHARES: [0.92, 0.0, 0.035, 0.015, 0.03]
  COUNTER_SHARES: [0.72, 0.24, 0.04, 0.0, 0.0]
SOLVER:
  MAX_ITER: 14400
  DETECTOR_SHARE: 0.5556  # 8,000 steps
  DETECTOR_AVERAGE: 11  # steps 3,000 to 8,000
TEST:
  EVAL_PERIOD: 1000
OUTPUT_DIR: output/grapes
