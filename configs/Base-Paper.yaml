# The size of Khoroshevsky et al. (2021): ResNet-50 with P3-P7 in both halves, and 640 px crops. Meant for a GPU.
_BASE_: Base-PartCount.yaml
MODEL:
  PARTCOUNT:
    DETECTOR_SIZE: 1200
    SCORE_THRESH: 0.7
  BACKBONE:
    NAME: build_imagenet_resnet_fpn_backbone
  TIMM:
    NAME: resnet50.a1_in1k
  RESNETS:
    DEPTH: 50
    STRIDE_IN_1X1: False
    OUT_FEATURES: [res3, res4, res5]
  ANCHOR_GENERATOR:
    SIZES: [[32, 40.3, 50.8], [64, 80.6, 101.6], [128, 161.3, 203.2], [256, 322.5, 406.4], [512, 645.1, 812.7]]
  RETINANET:
    NMS_THRESH_TEST: 0.3
  COUNTER:
    BACKBONE:
      NAME: build_imagenet_resnet_fpn_backbone
    TIMM:
      NAME: resnet50.a1_in1k
    FPN:
      IN_FEATURES: [res3, res4, res5]
    CROP_SIZE: [640, 640]
    TRAIN_BOXES: detector
    CROPS_PER_BATCH: 4
SOLVER:
  IMS_PER_BATCH: 2
  BASE_LR: 0.00005
  WEIGHT_DECAY: 0.0  # plain Adam
  WARMUP_ITERS: 200
  MAX_ITER: 20000
  DETECTOR_SHARE: 0.4
  CHECKPOINT_PERIOD: 1000
TEST:
  EVAL_PERIOD: 500
