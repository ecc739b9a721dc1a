# Zebras as people photograph them, from the ground and from a low drone.
# Eight scenes are a first look. For training, add --set scenes=400.
seed: 7
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: zebra, count: [1, 12], spacing: [0.5, 1.8]}
  - {animal: grevys_zebra, count: [1, 3], chance: 0.15}
  # Other animals, in categories of their own, teach the detector what is not a zebra.
  - {animal: cattle, count: [1, 4], chance: 0.25, scale: [0.9, 1.5]}
  - {animal: horse, count: [1, 3], chance: 0.15}
cameras:
  - {kind: near, views: 3}
  - {kind: aerial, views: 1, altitude_m: [10, 40], pitch_deg: [10, 70], animal_px: [50, 220]}
world:
  biomes: [savanna, savanna, savanna, red_scrub, pasture, steppe]
