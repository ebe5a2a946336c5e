_BASE_: dr.yaml
MODEL:
  COUNTER:
    NAME: MSRCounter
OUTPUT_DIR: output/paper/msr_p3
