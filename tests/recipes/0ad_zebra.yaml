# The `zebra` recipe with the 0 A.D. models in place of the built-in animals, for comparison.
seed: 7
scenes: 120
image: {size: [512, 384], quality: draft}
herds:
  - {animal: ../rigs/0ad_zebra.yaml, count: [1, 12], spacing: [0.5, 1.8]}
  - {animal: ../rigs/0ad_horse.yaml, count: [1, 4], chance: 0.35, scale: [0.8, 1.4]}
  - {animal: ../rigs/0ad_tiger.yaml, count: 1, chance: 0.1}
cameras:
  - {kind: near, views: 3}
  - {kind: aerial, views: 1, altitude_m: [10, 40], pitch_deg: [10, 70], animal_px: [40, 180]}
world:
  biomes: [savanna, savanna, savanna, red_scrub, pasture, steppe]
