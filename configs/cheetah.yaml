# Cheetahs in short grass.
seed: 113
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: cheetah, count: [1, 3], with_mother_share: 0.8}
cameras:
  - {kind: near, views: 4, height_m: [0.4, 3]}
world:
  biomes: [savanna, savanna, savanna, red_scrub, steppe]
  radius_m: 40
  grass_height_m: [0, 0.35]
  undergrowth: [0, 6]
  pale_stones: [0, 20]
  bare_patches: [0, 40]
light: {dusk_share: 0.1, low_sun_share: 0.15}
