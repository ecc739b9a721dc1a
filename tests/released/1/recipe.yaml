seed: 5
scenes: 2
image: {size: [96, 64]}
herds: [{animal: zebra, count: 1}]
cameras: [{kind: studio, views: 1, frames: 2}, {kind: near, views: 1, empty_share: 0}]
world: {biomes: steppe, radius_m: 30, trees: 0, bushes: 0, rocks: 0, clutter: 0, grass_height_m: 0}
light: {hdri_share: 0}
