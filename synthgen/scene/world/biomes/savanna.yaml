# Open grassland with acacias and termite mounds.
patterns: [grass, grass, stones]
soil: ["#8d7355", "#a08868", "#6e5a44", "#b5a184", "#b9ae9c"]
green: ["#66753a", "#77803f", "#55692f", "#85884a"]
dry: ["#b09a66", "#a58d5c", "#c0ab7c", "#8f7c55"]
cover: [0.35, 1.0]
grass_height_m: [0.05, 0.9]
pond_share: 0.15
trees: {shapes: [acacia, acacia, broadleaf, dead_tree], per_hectare: [1, 14], patchiness: 0.5}
bushes: {shapes: [bush, thorn], per_hectare: [4, 70], scale: [0.5, 2.2], patchiness: 0.6}
rocks: {shapes: rock, per_hectare: [2, 50], scale: [0.15, 2.2], patchiness: 0.6}
clutter: {shapes: [mound, log], per_hectare: [2, 14]}
