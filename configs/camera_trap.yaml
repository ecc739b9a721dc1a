# Camera traps in woods and fields, by day and by infrared flash. For training, add --set scenes=60.
# Single pictures from many traps teach most. For bursts, add --set cameras.0.frames=3.
seed: 31
scenes: 4
image: {size: [448, 336], quality: draft}
herds:
  - {animal: deer, count: [1, 2], scale: [0.6, 1.1]}
  - {animal: boar, count: [1, 2], chance: 0.8}
  - {animal: fox, count: 1}
  - {animal: sheep, count: 1, chance: 0.3}
cameras:
  - {kind: trap, views: 4, triggers: 2, frames: 1, night_share: 0.7}
world:
  biomes: [woodland, woodland, woodland, forest, pasture, farmland, savanna]
  radius_m: 25
  grass_height_m: [0, 0.35]
  undergrowth: [0, 60]
  structures: [0, 1]
  pale_stones: [0, 6]
light: {hdris: [forest, sunrise], hdri_share: 0.15, dusk_share: 0.12, low_sun_share: 0.1}
sensor: {saturation: [0.65, 1.15], white_balance: 0.1}
