# For the shipped run: animals of open country, as people photograph them.
seed: 1801
scenes: 90
image: {size: [448, 336], quality: draft}
herds:
  - {animal: zebra, count: [1, 9], chance: 0.3, spacing: [0.5, 1.8], touching_share: 0.3, with_mother_share: 0.8, variation: 1.4}
  - {animal: grevys_zebra, count: [1, 3], chance: 0.08, touching_share: 0.2, with_mother_share: 0.8, variation: 1.4}
  - {animal: giraffe, count: [1, 4], chance: 0.18, with_mother_share: 0.7, variation: 1.4}
  - {animal: elephant, count: [1, 6], chance: 0.22, spacing: [0.6, 2], touching_share: 0.3, with_mother_share: 0.9, variation: 1.4}
  - {animal: rhino, count: [1, 3], chance: 0.25, spacing: [0.8, 3], touching_share: 0.2, with_mother_share: 0.9, variation: 1.4}
  - {animal: buffalo, count: [1, 5], chance: 0.22, spacing: [0.7, 3], touching_share: 0.25, with_mother_share: 0.8, variation: 1.4}
  - {animal: wildebeest, count: [1, 7], chance: 0.13, touching_share: 0.2, with_mother_share: 0.8, variation: 1.4}
  - {animal: impala, count: [1, 6], chance: 0.14, with_mother_share: 0.7, variation: 1.4}
  - {animal: lion, count: [1, 4], chance: 0.28, spacing: [0.5, 2], touching_share: 0.3, with_mother_share: 0.8, variation: 1.4}
  - {animal: cheetah, count: [1, 3], chance: 0.18, with_mother_share: 0.8, variation: 1.4}
  - {animal: camel, count: [1, 3], chance: 0.15, with_mother_share: 0.7, variation: 1.4}
always_a_herd: true
cameras:
  - {kind: near, views: 8, facing_share: 0.55, height_m: [0.5, 5], distance: [1.3, 10], fill: [0.2, 1], portrait_share: 0.16, empty_share: 0.05}
world:
  biomes: [savanna, savanna, savanna, red_scrub, pasture, steppe, open_wood]
  radius_m: 60
  grass_height_m: [0, 0.5]
  undergrowth: [0, 15]
  structures: [0, 2]
  pale_stones: [0, 15]
  bare_patches: [0, 40]
light: {hdri_share: 0.2, dusk_share: 0.04, low_sun_share: 0.15}
sensor: {saturation: [0.65, 1.2]}
split: {val: 0.06}
