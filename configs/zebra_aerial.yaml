# Zebra herds from a survey drone, among other species that must not be counted.
seed: 11
scenes: 8
image: {size: [960, 544], quality: draft}
herds:
  - {animal: zebra, count: [3, 60], spacing: [0.8, 4]}
  - {animal: grevys_zebra, count: [1, 12], chance: 0.3, spacing: [0.8, 4]}
  - {animal: cattle, count: [2, 25], chance: 0.35, spacing: [0.8, 4]}
  - {animal: deer, count: [2, 20], chance: 0.35, spacing: [0.8, 4]}
cameras:
  - {kind: aerial, views: 4, altitude_m: [15, 120], pitch_deg: [20, 90], animal_px: [20, 130]}
world:
  biomes: [savanna, red_scrub, steppe]
