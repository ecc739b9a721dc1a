# BEHAVE-UAV's sample efficiency: how much of the real training set does a model need after it has seen renders?
# The paper starts from COCO weights, and this network from random ones.
datasets:
  synthetic: {about: "It is deer rendered from the air, by `synthgen render`."}
  real: {about: "It is drone photos of deer with training, validation and test splits; the paper uses Rucervus."}

settings: {tasks: [detector], epochs: 50, patience: 20, batch: 8}
models:
  yolov8s: {model: yolov8s}
input_px: [1280]
real_fractions: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]

mixes:
  synthetic only: {data: synthetic}
  fine-tuned: {init: synthetic only, real: real}

tests:
  real:
metrics: [map, precision, recall]
