# For the shipped run: what its lifter and its behaviour model learn from. It needs no pictures, and only one camera.
seed: 1807
scenes: 440
image: {size: [160, 120], pixels: false}
herds:
  - {animal: zebra, chance: 0.7, clips: &horse {idle: 1, alert: 0.6, graze: 1.6, walk: 3, trot: 1.2, gallop: 1.2, lie: 1, drink: 0.2, sniff: 0.2, groom: 0.3, amble: 0.2, pace: 0.2}}
  - {animal: horse, clips: *horse}
  - {animal: grevys_zebra, chance: 0.2, clips: *horse}
  - {animal: cattle, clips: &ruminant {idle: 1, alert: 0.6, graze: 1.6, walk: 3, trot: 1.2, gallop: 1, lie: 1, groom: 0.2, bound: 0.2}}
  - {animal: deer, chance: 0.6, clips: *ruminant}
  - {animal: sheep, chance: 0.4, clips: *ruminant}
  - {animal: goat, chance: 0.3, clips: *ruminant}
  - {animal: yak, chance: 0.2, clips: *ruminant}
  - {animal: buffalo, chance: 0.25, clips: *ruminant}
  - {animal: wildebeest, chance: 0.25, clips: *ruminant}
  - {animal: impala, chance: 0.3, clips: *ruminant}
  - {animal: giraffe, chance: 0.7, clips: {idle: 1, alert: 0.6, browse: 1.2, drink: 0.5, walk: 3, gallop: 1.5, lie: 1}}
  - {animal: camel, chance: 0.7, clips: {idle: 1, alert: 0.6, graze: 1.6, walk: 3, pace: 1.2, gallop: 0.8, lie: 1}}
  - {animal: elephant, chance: 0.7, clips: {idle: 1, alert: 0.6, graze: 1.6, walk: 3, amble: 1.5, lie: 0.8}}
  - {animal: rhino, chance: 0.5, clips: &heavy {idle: 1, alert: 0.6, graze: 1.6, walk: 3, trot: 1.2, gallop: 1, lie: 1}}
  - {animal: boar, chance: 0.5, clips: *heavy}
  - {animal: bear, chance: 0.6, clips: {idle: 1, alert: 0.6, graze: 1.2, sniff: 0.4, walk: 3, amble: 1, gallop: 1, lie: 1, sit: 0.5}}
  - {animal: dog, chance: 0.7, clips: &hunter {idle: 1, alert: 0.6, sniff: 1.4, walk: 3, trot: 1.5, gallop: 1, bound: 0.3, lie: 1, sit: 0.5, groom: 0.2}}
  - {animal: wolf, chance: 0.3, clips: *hunter}
  - {animal: fox, chance: 0.3, clips: *hunter}
  - {animal: cat, chance: 0.3, clips: *hunter}
  - {animal: lion, chance: 0.4, clips: *hunter}
  - {animal: tiger, chance: 0.3, clips: *hunter}
  - {animal: cougar, chance: 0.2, clips: *hunter}
  - {animal: cheetah, chance: 0.3, clips: *hunter}
cameras:
  - {kind: studio, views: 1, frames: 28, fps: 18}
world: {radius_m: 20}
split: {val: 0.07}
