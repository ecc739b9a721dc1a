# Zebras as people photograph them, from the ground and from a low drone.
# Eight scenes are a first look. For training, add --set scenes=400.
seed: 7
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: zebra, count: [1, 14]}
cameras:
  - {kind: near, views: 3}
  - {kind: aerial, views: 1, altitude_m: [10, 40], pitch_deg: [15, 75], animal_px: [40, 170]}
