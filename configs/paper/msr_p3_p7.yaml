_BASE_: msr_p3.yaml
MODEL:
  COUNTER:
    IN_FEATURES: [p3, p4, p5, p6, p7]
    FPN:
      P6_P7: True
OUTPUT_DIR: output/paper/msr_p3_p7
