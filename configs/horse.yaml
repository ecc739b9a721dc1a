# Horses from close by, for pose estimation: whole bodies, portraits and every gait.
seed: 13
scenes: 8
image: {size: [512, 448], quality: draft}
herds:
  - animal: horse
    count: [1, 5]
    spacing: [0.8, 3]
    clips: {idle: 3, alert: 1.5, graze: 1.2, walk: 2, trot: 2, gallop: 2, lie: 0.2}
cameras:
  - {kind: near, views: 4, height_m: [0.5, 4], distance: [1.3, 8], fill: [0.45, 1], portrait_share: 0.22, empty_share: 0.02}
world:
  biomes: [pasture, pasture, pasture, steppe, farmland, forest, savanna, snow]
  radius_m: 40
