# MobileNets in both halves: trains on a CPU.
_BASE_: Base-PartCount.yaml
MODEL:
  PARTCOUNT:
    DETECTOR_SIZE: 1024
    SCORE_THRESH: 0.4
  BACKBONE:
    NAME: build_timm_fpn_backbone
    FREEZE_AT: 2
  TIMM:
    NAME: mobilenetv4_conv_small.e2400_r224_in1k
    BN_EPS: 0.001
  FPN:
    OUT_CHANNELS: 48
    NORM: BN
  ANCHOR_GENERATOR:
    SIZES: [[38, 54], [76, 102], [140, 188]]
    ASPECT_RATIOS: [[1.0, 1.7, 2.8]]
    OFFSET: 0.5
  RETINANET:
    IN_FEATURES: [p3, p4, p5]
    NUM_CONVS: 2
    NORM: BN
    NMS_THRESH_TEST: 0.4
    BBOX_REG_LOSS_TYPE: giou
    QUALITY_SCORES: True
  COUNTER:
    BACKBONE:
      NAME: build_timm_fpn_backbone
      FREEZE_AT: 1
    TIMM:
      NAME: mobilenetv3_large_100.ra_in1k
    FPN:
      IN_FEATURES: [res2, res3, res4]
      OUT_CHANNELS: 32
      NORM: BN
    CONV_DIM: 32
    CROP_SIZE: [256, 160]
    MARGIN: 0.12
    TRAIN_BOXES: labels
    BOX_JITTER: 0.08
    CROPS_PER_BATCH: 16
INPUT:
  WINDOW: [384, 384]
  ZOOM: [0.65, 1.5]
  ROTATION: 12.0
  MIXUP: 0.2
DATALOADER:
  NUM_WORKERS: 0
SOLVER:
  IMS_PER_BATCH: 8
  MUON: True
  BASE_LR: 0.0015
  COUNTER_LR_FACTOR: 2.0
  WEIGHT_DECAY: 0.05
  WARMUP_ITERS: 100
  MAX_ITER: 6000
  DETECTOR_SHARE: 0.5
  CHECKPOINT_PERIOD: 500
TEST:
  EVAL_PERIOD: 500
