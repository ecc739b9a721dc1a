# Herds of African buffalo, from the ground and from a low drone.
seed: 104
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: buffalo, count: [1, 15], spacing: [0.5, 1.8]}
cameras:
  - {kind: near, views: 3}
  - {kind: aerial, views: 1, altitude_m: [15, 60], pitch_deg: [20, 90], animal_px: [40, 200]}
world:
  biomes: [savanna, savanna, pasture, red_scrub]
