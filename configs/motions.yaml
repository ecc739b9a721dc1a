# What a lifter and a behaviour model learn from: built-in animals playing their clips. It needs no pictures.
seed: 31
scenes: 320
image: {size: [160, 120], pixels: false}
herds:
  - {animal: zebra, clips: &all {idle: 1, alert: 1, graze: 1.5, walk: 3, trot: 2, gallop: 2, lie: 0.7}}
  - {animal: horse, clips: *all}
  - {animal: deer, chance: 0.5, clips: *all}
  - {animal: cattle, chance: 0.4, clips: *all}
  - {animal: cougar, chance: 0.5, clips: *all}
  - {animal: tiger, chance: 0.6, clips: *all}
cameras:
  - {kind: studio, views: 1, frames: 32, fps: 20}
split: {val: 0.1}
