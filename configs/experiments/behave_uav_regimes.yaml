# BEHAVE-UAV's training regimes: renders alone, real photos alone, and renders followed by real photos.
# The paper starts from COCO weights, and these networks from random ones.
datasets:
  synthetic: {about: "It is deer rendered from the air, by `synthgen render`."}
  real: {about: "It is drone photos of deer with training, validation and test splits; the paper uses Rucervus."}

settings: {tasks: [detector], epochs: 50, patience: 20, batch: 8}
models:
  yolov8s: {model: yolov8s}
  yolo11n: {model: yolo11n}
  rtdetr-l: {model: rtdetr-l, batch: 2}
input_px: [640, 1280]

mixes:
  synthetic only: {data: synthetic}
  real only: {real: real}
  fine-tuned: {init: synthetic only, real: real}

tests:
  real:
metrics: [map, map50, precision, recall, map_small, map_medium, map_large]
