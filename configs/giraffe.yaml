# Giraffes in bush and savanna, from the ground and from a low drone.
seed: 101
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: giraffe, count: [1, 6], spacing: [0.5, 2.5]}
cameras:
  - {kind: near, views: 3}
  - {kind: aerial, views: 1, altitude_m: [15, 60], pitch_deg: [20, 90], animal_px: [40, 200]}
world:
  biomes: [savanna, savanna, red_scrub, open_wood]
