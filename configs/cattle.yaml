# Cattle and yak of about 30 px, counted from straight above.
seed: 17
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: cattle, count: [4, 50], chance: 0.7, spacing: [0.7, 5], clips: {idle: 2, graze: 5, walk: 2, lie: 1}}
  - {animal: yak, count: [4, 50], chance: 0.6, spacing: [0.7, 5], clips: {idle: 2, graze: 5, walk: 2, lie: 1}}
cameras:
  - {kind: aerial, views: 3, altitude_m: [40, 120], pitch_deg: [72, 90], animal_px: [18, 55]}
world:
  biomes: [farmland, farmland, steppe, steppe, pasture, red_scrub, savanna, snow]
sensor:
  exposure_stops: [-0.8, 1.8]  # drones often burn out bright fields
  softness_px: [0, 1]
