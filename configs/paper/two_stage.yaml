# What global_count.yaml is compared with: D+R and its detector, on the same photos and for the same steps.
_BASE_: Base.yaml
MODEL:
  PARTCOUNT:
    SCORE_THRESH: 0.4
  ANCHOR_GENERATOR:
    SIZES: [[28, 40], [57, 76], [105, 140]]
  COUNTER:
    TRAIN_BOXES: labels
DATASETS:
  TRAIN: [wgisd_clusters_train]
  TEST: []
OUTPUT_DIR: output/paper/two_stage
