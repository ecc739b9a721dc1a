# Dogs out of doors.
seed: 110
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: dog, count: [1, 3]}
cameras:
  - {kind: near, views: 4, height_m: [0.2, 1.8]}
world:
  biomes: [pasture, pasture, farmland, open_wood, red_scrub, snow]
  radius_m: 40
  grass_height_m: [0, 0.18]
