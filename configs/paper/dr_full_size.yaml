# D+R at the paper's size: ResNet-50 in both halves, and 640 px crops. Meant for a GPU.
_BASE_: ../paper_dr.yaml
DATASETS:
  TRAIN: [wgisd_paper_train]
  TEST: [wgisd_paper_val]
SOLVER:
  BASE_LR: 0.0001
  MAX_ITER: 2400
  DETECTOR_SHARE: 0.5
TEST:
  EVAL_PERIOD: 200
OUTPUT_DIR: output/paper/dr_full_size
