# Sequences on which to score a lifter that learned from `motions`. It has seen neither the bodies nor the clips of
# the 0 A.D. models.
seed: 37
scenes: 30
image: {size: [384, 288], quality: draft}
herds:
  - {animal: zebra, clips: &all {idle: 1, alert: 1, graze: 1, walk: 2, trot: 3, gallop: 2}}
  - {animal: horse, clips: *all}
  - {animal: ../rigs/0ad_zebra.yaml, clips: &own {idle: 1, graze: 1, walk: 3, gallop: 2}}
  - {animal: ../rigs/0ad_horse.yaml, clips: *own}
cameras:
  - {kind: studio, views: 1, frames: 16, fps: 16}
world:
  biomes: [savanna, pasture, steppe, red_scrub, forest, snow]
  radius_m: 30
