_BASE_: Base-Light.yaml
MODEL:
  COUNTER:
    NAME: DRCounter
    IN_FEATURES: [p2]  # on these small crops, a berry spans as many cells of P2 as of the paper's P3
OUTPUT_DIR: output/light_dr
