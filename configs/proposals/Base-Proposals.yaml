# One light backbone and one training budget for the five systems of the small-apples paper.
_BASE_: ../Base-PartCount.yaml
MODEL:
  META_ARCHITECTURE: MaskProposer
  PARTCOUNT:
    SCORE_THRESH: 0.5
  BACKBONE:
    NAME: build_timm_fpn_backbone
    FREEZE_AT: 1
  TIMM:
    NAME: mobilenetv3_large_100.ra_in1k
    BN_EPS: 0.001
  FPN:
    IN_FEATURES: [res2, res3, res4]
  PROPOSALS:
    WINDOWS_PER_BATCH: [64, 64, 64]
INPUT:
  WINDOW: [256, 256]
  ROTATION: 20.0
  COLOUR_JITTER: 0.6
DATASETS:
  TRAIN: [add256_frames_train]
  TEST: [add256_frames_val]
DATALOADER:
  NUM_WORKERS: 0
SOLVER:
  IMS_PER_BATCH: 16
  BASE_LR: 0.001
  WEIGHT_DECAY: 0.05
  WARMUP_ITERS: 100
  MAX_ITER: 1200
  CHECKPOINT_PERIOD: 400
