VERSION: 2
MODEL:
  META_ARCHITECTURE: PartCounter
  PIXEL_MEAN: [123.675, 116.28, 103.53]
  PIXEL_STD: [58.395, 57.12, 57.375]
  FPN:
    IN_FEATURES: [res3, res4, res5]
  RETINANET:
    NUM_CLASSES: 1
INPUT:
  FORMAT: RGB
  MIN_SIZE_TEST: 0  # the model shrinks the photo itself, so that crops keep their resolution
DATASETS:
  TRAIN: [wgisd_clusters_train]
  TEST: [wgisd_clusters_val]
DATALOADER:
  FILTER_EMPTY_ANNOTATIONS: False  # photos without objects are negatives
  ASPECT_RATIO_GROUPING: False
SEED: 1
