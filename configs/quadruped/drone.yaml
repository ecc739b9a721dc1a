# For the shipped run: herds from above and aslant, among things that look like them.
seed: 1804
scenes: 80
image: {size: [448, 336], quality: draft}
herds:
  - {animal: cattle, count: [4, 45], chance: 0.45, spacing: [0.7, 5], touching_share: 0.1, with_mother_share: 0.6}
  - {animal: sheep, count: [4, 60], chance: 0.3, spacing: [0.7, 6], touching_share: 0.1, with_mother_share: 0.7}
  - {animal: yak, count: [4, 40], chance: 0.18, spacing: [0.7, 5], with_mother_share: 0.6}
  - {animal: deer, count: [3, 25], chance: 0.15, spacing: [1, 5], with_mother_share: 0.6}
  - {animal: zebra, count: [3, 20], chance: 0.14, spacing: [0.6, 3], touching_share: 0.1, with_mother_share: 0.7}
  - {animal: horse, count: [2, 12], chance: 0.08, spacing: [0.8, 4]}
  - {animal: goat, count: [4, 25], chance: 0.04, spacing: [0.8, 4]}
  - {animal: elephant, count: [3, 12], chance: 0.05, with_mother_share: 0.9}
  - {animal: wildebeest, count: [5, 35], chance: 0.04}
  - {animal: buffalo, count: [5, 25], chance: 0.04}
  - {animal: impala, count: [5, 25], chance: 0.04, spacing: [1, 4]}
  - {animal: giraffe, count: [2, 8], chance: 0.04, spacing: [1, 4]}
  - {animal: camel, count: [2, 12], chance: 0.03, spacing: [1, 4]}
always_a_herd: true
cameras:
  - {kind: aerial, views: 3, altitude_m: [40, 120], pitch_deg: [70, 90], animal_px: [16, 60], empty_share: 0.12}
  - {kind: aerial, views: 3, altitude_m: [10, 70], pitch_deg: [12, 70], animal_px: [20, 120], empty_share: 0.08}
world:
  biomes: [farmland, farmland, steppe, steppe, pasture, pasture, red_scrub, savanna, savanna, snow, open_wood]
  structures: [0, 8]
  pale_stones: [0, 120]
  bare_patches: [0, 150]
light: {low_sun_share: 0.15}
sensor:
  exposure_stops: [-0.8, 1.6]  # drones often burn out bright fields
  softness_px: [0, 1]
  saturation: [0.65, 1.2]
split: {val: 0.08}
