# What a lifter learns from: every built-in animal playing its clips. It needs no pictures, and only one camera.
seed: 31
scenes: 400
image: {size: [160, 120], pixels: false}
herds:
  - {animal: zebra, clips: &every {idle: 1, alert: 1, graze: 1.5, walk: 3, trot: 2, gallop: 2, lie: 0.7}}
  - {animal: horse, clips: *every}
  - {animal: grevys_zebra, chance: 0.3, clips: *every}
  - {animal: deer, chance: 0.6, clips: *every}
  - {animal: cattle, chance: 0.5, clips: *every}
  - {animal: yak, chance: 0.3, clips: *every}
  - {animal: sheep, chance: 0.4, clips: *every}
  - {animal: cougar, chance: 0.6, clips: *every}
  - {animal: tiger, chance: 0.6, clips: *every}
cameras:
  - {kind: studio, views: 1, frames: 40, fps: 20}
