# D+R at the paper's size: ResNet-50 in both halves, and 640 px crops. One to two hours on two cores with bfloat16.
_BASE_: ../paper_dr.yaml
MODEL:
  PARTCOUNT:
    SCORE_THRESH: 0.5
  COUNTER:
    BOX_JITTER: 0.04
    CROPS_PER_BATCH: 2
DATASETS:
  TRAIN: [wgisd_paper_train]
  TEST: [wgisd_paper_val]
INPUT:
  WINDOW: [384, 384]
DATALOADER:
  NUM_WORKERS: 0
SOLVER:
  AMP:
    ENABLED: True
  BASE_LR: 0.0001
  MAX_ITER: 3200
  DETECTOR_SHARE: 0.5
  CHECKPOINT_PERIOD: 400
TEST:
  EVAL_PERIOD: 400
OUTPUT_DIR: output/paper/dr_full_size
