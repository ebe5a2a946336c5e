_BASE_: Base-Light.yaml
MODEL:
  COUNTER:
    NAME: MSRCounter
    IN_FEATURES: [p2, p3, p4]
OUTPUT_DIR: output/light_msr
