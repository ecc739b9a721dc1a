# A red fox in woods, fields and snow.
seed: 108
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: fox, count: [1, 2]}
cameras:
  - {kind: near, views: 4, height_m: [0.2, 1.7]}
world:
  biomes: [forest, open_wood, pasture, farmland, snow]
  radius_m: 40
  grass_height_m: [0, 0.18]
