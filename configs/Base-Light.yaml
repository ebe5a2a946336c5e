# MobileNetV3 in both halves: trains on a CPU.
_BASE_: Base-PartCount.yaml
MODEL:
  PARTCOUNT:
    DETECTOR_SIZE: 768
    SCORE_THRESH: 0.4
    ANCHOR_TARGETS: aligned
  BACKBONE:
    NAME: build_timm_fpn_backbone
    FREEZE_AT: 2
  FPN:
    OUT_CHANNELS: 64
    NORM: BN
  ANCHOR_GENERATOR:
    SIZES: [[40], [80], [160]]
    ASPECT_RATIOS: [[1.6]]
    OFFSET: 0.5
  RETINANET:
    IN_FEATURES: [p3, p4, p5]
    NUM_CONVS: 2
    NORM: BN
    NMS_THRESH_TEST: 0.45
  COUNTER:
    BACKBONE:
      NAME: build_timm_fpn_backbone
      FREEZE_AT: 1
    FPN:
      IN_FEATURES: [res2, res3, res4]
      OUT_CHANNELS: 48
      NORM: BN
    CONV_DIM: 32
    CROP_SIZE: [288, 192]
    MARGIN: 0.12
    TRAIN_BOXES: labels
    BOX_JITTER: 0.08
    CROPS_PER_BATCH: 16
INPUT:
  WINDOW: [320, 320]
  ZOOM: [0.65, 1.5]
  ROTATION: 12.0
DATASETS:
  TRAIN: [wgisd_clusters_train]
  TEST: [wgisd_clusters_val]
DATALOADER:
  NUM_WORKERS: 0
SOLVER:
  IMS_PER_BATCH: 8
  BASE_LR: 0.0015
  WEIGHT_DECAY: 0.05
  WARMUP_ITERS: 100
  MAX_ITER: 6000
  DETECTOR_SHARE: 0.5
  CHECKPOINT_PERIOD: 500
TEST:
  EVAL_PERIOD: 500
