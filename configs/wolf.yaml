# Wolves, alone and in packs.
seed: 109
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: wolf, count: [1, 6], spacing: [0.8, 3]}
cameras:
  - {kind: near, views: 4, height_m: [0.3, 2]}
world:
  biomes: [forest, open_wood, steppe, snow]
  radius_m: 40
  grass_height_m: [0, 0.35]
