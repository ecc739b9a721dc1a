# For the shipped run: livestock and pets, from close by.
seed: 1802
scenes: 84
image: {size: [448, 336], quality: draft}
herds:
  - animal: horse
    count: [1, 4]
    chance: 0.33
    variation: 1.3
    spacing: [0.7, 3]
    with_mother_share: 0.8
    clips: {idle: 3, alert: 1.5, graze: 1.2, walk: 2, trot: 2, gallop: 2, lie: 0.3}
  - {animal: cattle, count: [1, 6], chance: 0.3, spacing: [0.6, 3], touching_share: 0.25, with_mother_share: 0.8, variation: 1.4}
  - {animal: yak, count: [1, 4], chance: 0.1, touching_share: 0.2, with_mother_share: 0.8, variation: 1.4}
  - {animal: sheep, count: [1, 12], chance: 0.27, spacing: [0.5, 2], touching_share: 0.35, with_mother_share: 0.8, variation: 1.4}
  - {animal: goat, count: [1, 4], chance: 0.17, touching_share: 0.2, with_mother_share: 0.8, variation: 1.4}
  - {animal: dog, count: [1, 3], chance: 0.25, with_mother_share: 0.5, variation: 1.4}
  - {animal: cat, count: [1, 3], chance: 0.25, with_mother_share: 0.5, variation: 1.4}
always_a_herd: true
cameras:
  - {kind: near, views: 8, facing_share: 0.55, height_m: [0.3, 3], distance: [1.3, 9], fill: [0.3, 1], portrait_share: 0.15, empty_share: 0.05}
world:
  biomes: [pasture, pasture, pasture, farmland, farmland, steppe, open_wood, red_scrub, snow]
  radius_m: 45
  grass_height_m: [0, 0.15]
  undergrowth: [0, 6]
  structures: [0, 6]
  pale_stones: [0, 25]
  bare_patches: [0, 40]
light: {hdri_share: 0.3, dusk_share: 0.04, low_sun_share: 0.15}
sensor: {saturation: [0.65, 1.2]}
split: {val: 0.06}
