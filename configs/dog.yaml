# Dogs out of doors.
seed: 110
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: dog, count: [1, 3], with_mother_share: 0.8}
cameras:
  - {kind: near, views: 4, height_m: [0.2, 1.8]}
world:
  biomes: [pasture, pasture, farmland, open_wood, red_scrub, snow]
  radius_m: 40
  grass_height_m: [0, 0.18]
  undergrowth: [0, 6]
  pale_stones: [0, 20]
  bare_patches: [0, 40]
  structures: [0, 4]
light: {dusk_share: 0.1, low_sun_share: 0.15}
