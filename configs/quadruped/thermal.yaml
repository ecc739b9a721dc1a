# For the shipped run: thermal cameras on the ground and on drones.
seed: 1806
scenes: 20
image: {size: [448, 336], quality: draft, samples: 1}
herds:
  - {animal: deer, count: [1, 12], chance: 0.5, spacing: [1, 5], with_mother_share: 0.6}
  - {animal: boar, count: [1, 6], chance: 0.35, touching_share: 0.2, with_mother_share: 0.6}
  - {animal: fox, count: [1, 2], chance: 0.2}
  - {animal: wolf, count: [1, 3], chance: 0.2}
  - {animal: cheetah, count: [1, 3], chance: 0.2}
  - {animal: lion, count: [1, 3], chance: 0.15}
  - {animal: cattle, count: [1, 8], chance: 0.15}
  - {animal: rhino, count: [1, 2], chance: 0.1}
always_a_herd: true
cameras:
  - {kind: near, views: 5, distance: [3, 25], animal_px: [40, 280]}
  - {kind: aerial, views: 3, altitude_m: [30, 90], pitch_deg: [55, 90], animal_px: [12, 50]}
world:
  biomes: [forest, open_wood, pasture, farmland, savanna]
  radius_m: 50
  grass_height_m: [0, 0.3]
  undergrowth: [0, 20]
  structures: [0, 5]
  pale_stones: [0, 20]
  bare_patches: [0, 40]
light: {hdri_share: 0, dusk_share: 0.4}
thermal: {picture_share: 1, air_c: [0, 24], body_c: [23, 34], blur_px: 1.4}
split: {val: 0.08}
