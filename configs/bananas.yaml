# Banana bunches and their visible fingers: what `partcount train` derives for the rendered scenes.
# We have no real banana labels. A model trained on these datasets is not meant for real photos.
_BASE_: light_density.yaml
MODEL:
  PARTCOUNT:
    DETECTOR_SIZE: 512
  ANCHOR_GENERATOR:
    SIZES: [[47, 58], [73, 91], [113, 141]]
    ASPECT_RATIOS: [[1.2, 1.6, 2.2]]
  COUNTER:
    CROP_SIZE: [320, 160]
INPUT:
  WINDOW: [256, 256]
DATASETS:
  TRAIN: [synthetic_bananas_train]
  TEST: [synthetic_bananas_val]
SOLVER:
  AVERAGE_SHARE: 0.4
OUTPUT_DIR: output/bananas
