# The paper's protocol and counters, on a light backbone: each run takes a few minutes on a CPU.
_BASE_: ../Base-Light.yaml
MODEL:
  PARTCOUNT:
    DETECTOR_SIZE: 768
    SCORE_THRESH: 0.5
  # As in the paper, BatchNorm is frozen. A shared backbone could not keep statistics for both photos and crops.
  BACKBONE: &backbone
    FREEZE_AT: 2
  TIMM: &timm
    NAME: mobilenetv3_large_100.ra_in1k
    FREEZE_BN: True
  FPN: &fpn
    IN_FEATURES: [res3, res4, res5]
    OUT_CHANNELS: 48
    NORM: ""
  ANCHOR_GENERATOR:
    SIZES: [[40, 52], [66, 84], [108, 140]]
  RETINANET:
    NORM: ""
    NMS_THRESH_TEST: 0.3
    QUALITY_SCORES: False
  COUNTER:
    NAME: DRCounter
    BACKBONE: *backbone
    TIMM: *timm
    FPN: *fpn
    IN_FEATURES: [p3]
    CONV_DIM: 48
    CROP_SIZE: [384, 256]
    MARGIN: 0.0
    TRAIN_BOXES: detector
    BOX_JITTER: 0.04
    CROPS_PER_BATCH: 6
    # The paper's, times 0.7: its crops are larger.
    MAP_SIGMAS: [[1.4, 1.4], [1.17, 1.17], [1.17, 0.7], [0.7, 1.17], [0.7, 0.7]]
DATASETS:
  TRAIN: [wgisd_paper_train]
  TEST: [wgisd_paper_val]
INPUT:
  WINDOW: [320, 320]
  ZOOM: [0.8, 1.25]
  MIXUP: 0.0
SOLVER:
  IMS_PER_BATCH: 4
  MUON: False
  BASE_LR: 0.0006
  COUNTER_LR_FACTOR: 1.0
  MAX_ITER: 1200
  DETECTOR_SHARE: 0.0
  CHECKPOINT_PERIOD: 100
TEST:
  EVAL_PERIOD: 100
