_BASE_: dr.yaml
MODEL:
  COUNTER:
    MAP_SIGMAS: [[0.7, 0.7], [0.7, 0.7], [0.7, 0.7], [0.7, 0.7], [0.7, 0.7]]
OUTPUT_DIR: output/paper/dr_same_radii
