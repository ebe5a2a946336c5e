# Wheat spikes and their spikelets: what `partcount train` derives for the rendered scenes.
# We have no real wheat labels. A model trained on these datasets is not meant for real photos.
_BASE_: light_density.yaml
MODEL:
  PARTCOUNT:
    DETECTOR_SIZE: 800
  ANCHOR_GENERATOR:
    SIZES: [[41, 53], [68, 88], [113, 146]]
    ASPECT_RATIOS: [[0.8, 1.4, 2.3, 3.9, 6.6]]  # from a leaning spike's square box to an upright one's
  RETINANET:
    NMS_THRESH_TEST: 0.48  # spikes cross
    IOU_THRESHOLDS: [0.4, 0.4]  # a box on a piece of a spike must score low, so no anchor is left without a target
INPUT:
  WINDOW: [320, 320]
  ROTATION: 0.0  # the box of a turned diagonal does not follow from its box before
DATASETS:
  TRAIN: [synthetic_wheat_train]
  TEST: [synthetic_wheat_val]
SOLVER:
  AVERAGE_SHARE: 0.4
OUTPUT_DIR: output/wheat
