# The `horse` recipe with the 0 A.D. model in place of the built-in animal, for comparison.
seed: 13
scenes: 110
image: {size: [448, 384], quality: draft}
herds:
  - {animal: ../rigs/0ad_horse.yaml, count: [1, 5], spacing: [0.8, 3]}
cameras:
  - {kind: near, views: 4, height_m: [0.5, 4], distance: [1.3, 8], fill: [0.45, 1], portrait_share: 0.22, empty_share: 0.02}
world:
  biomes: [pasture, pasture, pasture, steppe, farmland, forest, savanna, snow]
  radius_m: 40
