_BASE_: fastmask.yaml
MODEL:
  PROPOSALS:
    TILE: [320, 240]
    TILE_STRIDE: [240, 120]
    ENLARGE: 2.5
OUTPUT_DIR: output/tiled_fastmask
