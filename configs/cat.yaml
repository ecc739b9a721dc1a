# Cats out of doors.
seed: 114
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: cat, count: [1, 2], with_mother_share: 0.8}
cameras:
  - {kind: near, views: 4, height_m: [0.15, 1.5]}
world:
  biomes: [pasture, farmland, open_wood, red_scrub]
  radius_m: 40
  grass_height_m: [0, 0.1]
  undergrowth: [0, 6]
  pale_stones: [0, 20]
  bare_patches: [0, 40]
  structures: [0, 4]
light: {dusk_share: 0.1, low_sun_share: 0.15}
