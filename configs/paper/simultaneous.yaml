# D+R and its detector learn together.
_BASE_: Base.yaml
OUTPUT_DIR: output/paper/simultaneous
