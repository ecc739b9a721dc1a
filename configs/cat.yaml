# Cats out of doors.
seed: 114
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: cat, count: [1, 2]}
cameras:
  - {kind: near, views: 4, height_m: [0.15, 1.5]}
world:
  biomes: [pasture, farmland, open_wood, red_scrub]
  radius_m: 40
  grass_height_m: [0, 0.1]
