# For the shipped run: animals of the woods, and random bodies, which teach it to find species that it does not know.
seed: 1803
scenes: 36
image: {size: [448, 336], quality: draft}
herds:
  - {animal: deer, count: [1, 5], chance: 0.25, with_mother_share: 0.8, variation: 1.4}
  - {animal: boar, count: [1, 4], chance: 0.22, touching_share: 0.2, with_mother_share: 0.8, variation: 1.4}
  - {animal: fox, count: [1, 2], chance: 0.25, variation: 1.4}
  - {animal: wolf, count: [1, 3], chance: 0.25, variation: 1.4}
  - {animal: bear, count: [1, 3], chance: 0.25, with_mother_share: 0.8, variation: 1.4}
  - {animal: cougar, count: [1, 2], chance: 0.25, variation: 1.4}
  - {animal: tiger, count: [1, 2], chance: 0.25, variation: 1.4}
  - {animal: animal, count: [1, 3], chance: 0.4, scale: [0.7, 1.3], variation: 1.3}
always_a_herd: true
cameras:
  - {kind: near, views: 8, facing_share: 0.55, height_m: [0.3, 3], distance: [1.3, 9], fill: [0.2, 1], portrait_share: 0.14, empty_share: 0.05}
world:
  biomes: [woodland, woodland, open_wood, forest, pasture, snow, red_scrub]
  radius_m: 35
  grass_height_m: [0, 0.25]
  undergrowth: [0, 25]
  structures: [0, 2]
  pale_stones: [0, 15]
light: {hdri_share: 0.25, dusk_share: 0.06, low_sun_share: 0.1}
sensor: {saturation: [0.65, 1.2]}
split: {val: 0.06}
