# A red fox in woods, fields and snow.
seed: 108
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: fox, count: [1, 2], with_mother_share: 0.8}
cameras:
  - {kind: near, views: 4, height_m: [0.2, 1.7]}
world:
  biomes: [forest, open_wood, pasture, farmland, snow]
  radius_m: 40
  grass_height_m: [0, 0.18]
  undergrowth: [0, 15]
  pale_stones: [0, 20]
  bare_patches: [0, 40]
  structures: [0, 4]
light: {dusk_share: 0.1, low_sun_share: 0.15}
