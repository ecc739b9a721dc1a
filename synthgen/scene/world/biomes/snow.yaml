# Snow over dark ground, with conifers and bare trees.
patterns: [snow]
soil: ["#5a5044", "#75684f"]
green: ["#e6e9ee", "#dadfe8"]
dry: ["#e9e9ea", "#d8dadd"]
cover: [0.65, 1.0]
foliage: ["#2c3c2c", "#3a4638"]
dry_foliage: ["#55564c", "#3a4638"]
relief_m: [0.3, 1.5]
hills_m: [20, 180]
trees: {shapes: [conifer, conifer, dead_tree], per_hectare: [2, 50], patchiness: 0.9}
bushes: {shapes: thorn, per_hectare: [2, 40], scale: [0.5, 1.6], patchiness: 0.7}
rocks: {shapes: rock, per_hectare: [2, 35], scale: [0.3, 2.0], patchiness: 0.6}
clutter: {shapes: [log, fence], per_hectare: [0, 10]}
