# Bears, alone or with cubs.
seed: 111
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: bear, count: [1, 3], with_mother_share: 0.8}
cameras:
  - {kind: near, views: 4, height_m: [0.4, 2.5]}
world:
  biomes: [forest, forest, open_wood, pasture, snow]
  radius_m: 40
  grass_height_m: [0, 0.35]
  undergrowth: [0, 15]
  pale_stones: [0, 20]
  bare_patches: [0, 40]
light: {dusk_share: 0.1, low_sun_share: 0.15}
