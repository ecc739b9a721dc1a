# ZebraPose's pose experiment on zebras: renders against real photos, from random and from MAE weights.
# The real sets are in AP-10K's 17 points. The paper's ViT is small; MAE weights come for ViT-Base and larger.
datasets:
  SC: {about: "`synthgen render zebrapose` makes it."}
  A10_OZ: {about: "It is the zebras of AP-10K, with their splits."}
  A10_99: {about: "It is 99 zebras from AP-10K's training split."}
  A36_OZ: {about: "It is the zebras of APT-36K, split 80/20 by video."}
  Zebra-300: {about: "It is a published test set of 300 zebra photos."}
  Zebra-Zoo: {about: "It is a published test set of 100 zebra photos."}

settings: {tasks: [pose], epochs: 210, learning_rate: 0.0005}
models:
  scratch: {backbone: dinov2-small, scratch: true}
  mae: {backbone: vit-base-mae, unfreeze: 12}

mixes:
  SC: {data: SC}
  A10_OZ: {real: A10_OZ}
  A36_OZ: {real: A36_OZ}
  SC+A10_OZ: {data: SC, real: A10_OZ}
  SC+A36_OZ: {data: SC, real: A36_OZ}
  SC+A10_99: {data: SC, real: A10_99}

given_boxes: true
tests:
  Zebra-300:
  A10_OZ:
  A36_OZ:
  Zebra-Zoo:
  # Without the thighs and the tail's root, which people place a little differently from a rig.
  Zebra-300 filtered: {data: Zebra-300, without: &loose [left_shoulder, right_shoulder, left_hip, right_hip, root_of_tail]}
  A10_OZ filtered: {data: A10_OZ, without: *loose}
  A36_OZ filtered: {data: A36_OZ, without: *loose}
  Zebra-Zoo filtered: {data: Zebra-Zoo, without: *loose}
metrics: [pck05, pck10]
