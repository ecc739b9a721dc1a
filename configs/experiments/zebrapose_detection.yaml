# ZebraPose's detection experiment: does cropping and scaling the renders help, alone and beside real photos?
# The paper scores each model at 640 and at 1920 px. Here a model is scored at the size that it was trained at.
datasets:
  SC: {about: "`synthgen render zebrapose` makes it."}
  SC5K: {about: "`synthgen export SC --format yolo --crop-scale -o DIR` makes it."}
  CZ: {about: "It is the COCO images that show a zebra."}
  RP: {about: "It is the paper's drone and ground photos, with their training and validation splits."}
  R123: {about: "It is the paper's drone videos."}
  A10_OZ: {about: "It is the zebras of AP-10K."}
  A36_OZ: {about: "It is the zebras of APT-36K."}

settings: {tasks: [detector], epochs: 300}
models:
  yolov5s: {model: yolov5s}
input_px: [640, 1920]

mixes:
  SC: {data: SC}
  SC5K: {data: SC5K}
  SC+RP: {data: SC, real: RP}
  SC5K+RP: {data: SC5K, real: RP}
  SC+CZ: {data: SC, real: CZ}
  SC5K+CZ: {data: SC5K, real: CZ}
  SC+CZ+RP: {data: SC, real: [CZ, RP]}
  SC5K+CZ+RP: {data: SC5K, real: [CZ, RP]}
  CZ: {real: CZ}

tests:
  A36_OZ: {category: zebra}
  A10_OZ: {category: zebra}
  RP: {category: zebra}
  R123: {category: zebra}
metrics: [map50, map]
