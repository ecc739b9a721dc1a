# Wolves, alone and in packs.
seed: 109
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: wolf, count: [1, 6], spacing: [0.8, 3], with_mother_share: 0.8}
cameras:
  - {kind: near, views: 4, height_m: [0.3, 2]}
world:
  biomes: [forest, open_wood, steppe, snow]
  radius_m: 40
  grass_height_m: [0, 0.35]
  undergrowth: [0, 15]
  pale_stones: [0, 20]
  bare_patches: [0, 40]
light: {dusk_share: 0.1, low_sun_share: 0.15}
