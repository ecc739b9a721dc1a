# The benchmark's scenes: 60 animals and 30 trees under an HDRI, which a plain script can build too.
seed: 1
image: {size: [640, 640], quality: draft}
herds:
  - {animal: zebra, count: 60}
cameras:
  - {kind: near, views: 2, empty_share: 0}
  - {kind: aerial, views: 2, empty_share: 0}
world: {biomes: savanna, radius_m: 40, trees: 30, bushes: 0, rocks: 0, clutter: 0, grass_height_m: 0}
light: {hdri_share: 1}
