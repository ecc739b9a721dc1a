# Rhinos, alone or with a calf, from the ground and from a low drone.
seed: 103
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: rhino, count: [1, 3], spacing: [0.5, 2], with_mother_share: 0.8}
cameras:
  - {kind: near, views: 3}
  - {kind: aerial, views: 1, altitude_m: [15, 60], pitch_deg: [20, 90], animal_px: [40, 200]}
world:
  biomes: [savanna, savanna, savanna, red_scrub, steppe]
  undergrowth: [0, 15]
  pale_stones: [0, 20]
  bare_patches: [0, 40]
light: {dusk_share: 0.1, low_sun_share: 0.15}
