# The shipped grape model.
_BASE_: light_density.yaml
MODEL:
  PARTCOUNT:
    SCORE_THRESH: 0.35  # on val, also mirrored and shifted, it leaves equal room above a precision of 0.8 and a recall of 0.82
  RETINANET:
    NUM_CONVS: 1
DATASETS:
  TRAIN:
    - wgisd_clusters_train
    - wgisd_countable_train
    - synthetic_grapes_train
    - synthetic_plain_train
    - add256_no_grapes_train
    - add256_no_grapes_frames_train
    - minneapple_no_grapes_train
DATALOADER:
  SHARES: [0.89, 0.0, 0.035, 0.01, 0.015, 0.015, 0.035]
  COUNTER_SHARES: [0.72, 0.24, 0.04, 0.0, 0.0, 0.0, 0.0]
INPUT:
  GREY: 0.12
SOLVER:
  MAX_ITER: 5000
  DETECTOR_SHARE: 0.32  # 96 photos are few: detectors that trained longer had a lower AP50 on val
  AVERAGE_SHARE: 0.5
TEST:
  EVAL_PERIOD: 0  # 14 photos would choose a checkpoint by chance
OUTPUT_DIR: output/grapes
