# The shipped recipe on true outlines: WGISD's cluster masks at a quarter of their size.
_BASE_: ../apples.yaml
MODEL:
  PROPOSALS:
    SIZE_LIMITS: [826.0, 1676.0]  # the thirds of wgisd_quarter_train
DATASETS:
  TRAIN: [wgisd_quarter_train]
  TEST: [wgisd_quarter_val]
DATALOADER:
  SHARES: []
SOLVER:
  MAX_ITER: 1200
OUTPUT_DIR: output/wgisd_outlines
