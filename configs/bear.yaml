# Bears, alone or with cubs.
seed: 111
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: bear, count: [1, 3]}
cameras:
  - {kind: near, views: 4, height_m: [0.4, 2.5]}
world:
  biomes: [forest, forest, open_wood, pasture, snow]
  radius_m: 40
  grass_height_m: [0, 0.35]
