# Flocks of goats, from the ground and from a low drone.
seed: 115
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: goat, count: [2, 20], spacing: [0.6, 2.5]}
cameras:
  - {kind: near, views: 3}
  - {kind: aerial, views: 1, altitude_m: [15, 60], pitch_deg: [20, 90], animal_px: [40, 200]}
world:
  biomes: [pasture, steppe, red_scrub, farmland]
