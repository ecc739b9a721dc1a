# Prides of lions.
seed: 112
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: lion, count: [1, 5], spacing: [0.5, 2]}
cameras:
  - {kind: near, views: 4, height_m: [0.5, 3]}
world:
  biomes: [savanna, savanna, savanna, red_scrub, steppe]
  radius_m: 40
  grass_height_m: [0, 0.35]
