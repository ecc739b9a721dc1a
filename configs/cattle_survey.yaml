# A mapping flight over moving cattle, whose photos carry GPS and DJI's tags. Each scene is one flight, for
# `synthgen survey`. Try your own with, say, --set cameras.0.altitude_m=60 --set cameras.0.side_overlap=0.3.
seed: 0
scenes: 1
image: {size: [512, 384], quality: draft}
herds:
  - {animal: cattle, count: [40, 60], spacing: [2.5, 5], states: {graze: 6, idle: 2, walk: 2}}
cameras:
  - {kind: survey, strips: 5, views: 7, altitude_m: 40, overlap: 0.7, side_overlap: 0.7}
world:
  biomes: [farmland, steppe, pasture, savanna]
  radius_m: 70
split: {val: 0}
