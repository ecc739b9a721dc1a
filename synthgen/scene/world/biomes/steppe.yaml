# Treeless upland with short, thin grass.
patterns: [grass, stones]
soil: ["#8b7c64", "#75685a", "#a6967a"]
green: ["#6b7045", "#5f6440", "#7b7d4f"]
dry: ["#93835c", "#7d6f50", "#a89870", "#6a6046"]
cover: [0.4, 1.0]
relief_m: [0.3, 1.8]
hills_m: [30, 160]
grass_height_m: [0.0, 0.3]
pond_share: 0.1
tracks: [0, 8]
trees: {shapes: dead_tree, per_hectare: [0, 0.5]}
bushes: {shapes: [bush, thorn], per_hectare: [0, 40], scale: [0.3, 1.0], patchiness: 0.7}
rocks: {shapes: rock, per_hectare: [2, 70], scale: [0.15, 1.8], patchiness: 0.7}
clutter: {shapes: [mound, fence], per_hectare: [0, 5], scale: [0.4, 1.0]}
