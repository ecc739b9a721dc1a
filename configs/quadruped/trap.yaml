# For the shipped run: camera traps, by day and by infrared flash.
seed: 1805
scenes: 42
image: {size: [448, 336], quality: draft}
herds:
  - {animal: deer, count: [1, 3], chance: 0.7, scale: [0.55, 1.1]}
  - {animal: boar, count: [1, 3], chance: 0.5}
  - {animal: fox, count: 1, chance: 0.5}
  - {animal: cat, count: 1, chance: 0.2}
  - {animal: wolf, count: 1, chance: 0.15}
  - {animal: bear, count: 1, chance: 0.15}
  - {animal: cougar, count: 1, chance: 0.1}
  - {animal: goat, count: [1, 2], chance: 0.15}
  - {animal: impala, count: [1, 2], chance: 0.12}
  - {animal: cattle, count: [1, 2], chance: 0.1}
  - {animal: lion, count: 1, chance: 0.06}
  - {animal: zebra, count: [1, 2], chance: 0.06}
  - {animal: elephant, count: 1, chance: 0.06}
  - {animal: animal, count: 1, chance: 0.35, scale: [0.3, 0.8]}
cameras:
  - {kind: trap, views: 5, triggers: 2, frames: 1, night_share: 0.7}
world:
  biomes: [woodland, woodland, woodland, forest, pasture, farmland, savanna]
  radius_m: 25
  grass_height_m: [0, 0.35]
  undergrowth: [0, 60]
  structures: [0, 1]
  pale_stones: [0, 6]
light: {hdris: [forest, sunrise], hdri_share: 0.15, dusk_share: 0.12, low_sun_share: 0.1}
sensor: {saturation: [0.65, 1.15], white_balance: 0.1}
split: {val: 0.08}
