# Hinds and stags in forest, at its edges and in snow, from the ground and from the air.
seed: 19
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: deer, count: [1, 25], spacing: [0.9, 4]}
cameras:
  - {kind: near, views: 2}
  - {kind: aerial, views: 2, altitude_m: [40, 100], pitch_deg: [45, 90], animal_px: [14, 70]}
world:
  biomes: [forest, forest, pasture, snow]
