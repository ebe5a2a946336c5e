# The shipped apple model: S4 to S16 with a top-down path, narrow heads, and a wide range of fruit sizes.
_BASE_: proposals/attentionmask_s4_s16.yaml
MODEL:
  PARTCOUNT:
    SCORE_THRESH: 0.8  # on val, F1 is level from 0.75 to 0.85
  FPN:
    OUT_CHANNELS: 32
    NORM: BN
  PROPOSALS:
    TOP_DOWN: True
    CONV_DIM: 32
    FC_DIM: 256
    FIT: [3.5, 8.0]
    OPEN_ENDED: True
    WINDOWS_PER_BATCH: [128, 160, 160]
    # Tiles only bound the memory: they are not enlarged.
    TILE: [768, 768]
    TILE_STRIDE: [608, 608]
    MAX_WINDOWS: 0
    ATTENTION_POWER: 4.0
    MASK_THRESH: 0.3
INPUT:
  WINDOW: [160, 160]
  ZOOM: [0.6, 2.0]
  ROTATION: 30.0
  COLOUR_JITTER: 1.0
DATASETS:
  TRAIN: [add256_train, add256_frames_train, add256_painted_train]
  TEST: [add256_val, add256_frames_val]
DATALOADER:
  SHARES: [0.42, 0.42, 0.16]  # painted frames hold five times as many apples
SOLVER:
  IMS_PER_BATCH: 12
  BASE_LR: 0.002
  MAX_ITER: 4000
OUTPUT_DIR: output/apples
