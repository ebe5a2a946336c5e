_BASE_: Base-Light.yaml
MODEL:
  COUNTER:
    NAME: DensityCounter
    IN_FEATURES: [p2, p3, p4]
    SHARE_PARTS: True
OUTPUT_DIR: output/light_density
