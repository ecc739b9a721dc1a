# Elephants, rhinos and buffalo as people photograph them. For training, add --set scenes=60.
seed: 37
scenes: 4
image: {size: [448, 336], quality: draft}
herds:
  - {animal: elephant, count: [1, 6], spacing: [0.6, 2], touching_share: 0.3, with_mother_share: 0.9, clips: {idle: 2, walk: 2, alert: 1}}
  - {animal: rhino, count: [1, 3], spacing: [0.8, 3], touching_share: 0.2, with_mother_share: 0.9}
  - {animal: buffalo, count: [1, 5], spacing: [0.8, 3], touching_share: 0.25, with_mother_share: 0.8}
cameras:
  - {kind: near, views: 6, height_m: [0.8, 5], distance: [1.5, 8], fill: [0.2, 1], portrait_share: 0.1, empty_share: 0.05}
world:
  biomes: [savanna, savanna, savanna, red_scrub, pasture]
  radius_m: 50
  undergrowth: [0, 15]
  structures: [0, 1]
light: {hdris: [forest, sunrise, sunset], hdri_share: 0.15, dusk_share: 0.05, low_sun_share: 0.15}
