# Stubble and ploughed fields, with farm tracks and bales.
patterns: [furrows]
soil: ["#b39674", "#9a7c5e", "#c4a98a", "#75604a"]
green: ["#6f843c", "#98985a", "#b3a570"]
dry: ["#d0b888", "#c4a878", "#d8c49c"]
cover: [0.2, 1.0]
relief_m: [0.05, 0.5]
hills_m: [0, 25]
grass_height_m: [0.0, 0.25]
pond_share: 0.03
tracks: [2, 9]
trees: {shapes: [broadleaf, dead_tree], per_hectare: [0, 6], patchiness: 1.0}
bushes: {shapes: [bush, thorn], per_hectare: [0, 20], scale: [0.4, 1.8], patchiness: 0.9}
rocks: {shapes: rock, per_hectare: [0, 15], scale: [0.2, 1.2]}
clutter: {shapes: [bale, bale, fence, mound], per_hectare: [1, 14], scale: [0.6, 1.1]}
