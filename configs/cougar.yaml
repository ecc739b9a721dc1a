# A lone cougar, as a camera trap or a photographer sees it.
seed: 23
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: cougar, count: [1, 2], clips: {idle: 2, alert: 2, walk: 4, trot: 2, gallop: 1, lie: 1}}
cameras:
  - {kind: near, views: 4, height_m: [0.3, 3], distance: [1.5, 8]}
world:
  biomes: [forest, red_scrub, steppe, snow]
  radius_m: 40
  grass_height_m: [0, 0.35]
