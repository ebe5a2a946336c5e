_BASE_: Base.yaml
MODEL:
  WEIGHTS: output/paper/detector/model_best.pth
  PARTCOUNT:
    TRAIN: counter
OUTPUT_DIR: output/paper/dr
