# Thermal cameras on the ground and on drones. The pictures themselves are thermal, so `train` and `export` take them.
# For training, add --set scenes=200.
seed: 41
scenes: 8
image: {size: [480, 384], quality: draft, samples: 1}
herds:
  - {animal: deer, count: [1, 14], chance: 0.8, spacing: [1, 5], with_mother_share: 0.6}
  - {animal: boar, count: [1, 8], chance: 0.5, touching_share: 0.2, with_mother_share: 0.6}
  - {animal: fox, count: 1, chance: 0.3}
cameras:
  - {kind: near, views: 2, distance: [4, 25], animal_px: [30, 200]}
  - {kind: aerial, views: 2, altitude_m: [30, 90], pitch_deg: [55, 90], animal_px: [12, 50]}
world:
  biomes: [forest, open_wood, pasture, farmland, snow]
  radius_m: 50
  undergrowth: [0, 20]
  structures: [0, 3]
  pale_stones: [0, 20]
  bare_patches: [0, 40]
light: {hdri_share: 0, dusk_share: 0.4}
thermal: {picture_share: 1, air_c: [0, 20], body_c: [23, 33], blur_px: 1.4}
