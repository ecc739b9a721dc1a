# Grazed meadows and paddocks, with copses and fences.
patterns: [grass]
soil: ["#6e5c46", "#857258", "#a99b84"]
green: ["#5b7d30", "#6d8c38", "#4b6a2c", "#7f9442"]
dry: ["#7f8a45", "#8f8f52", "#6c7a3c"]
cover: [0.55, 1.0]
relief_m: [0.1, 1.3]
grass_height_m: [0.05, 0.45]
pond_share: 0.15
trees: {shapes: [broadleaf, broadleaf, conifer], per_hectare: [2, 35], patchiness: 0.9}
bushes: {shapes: bush, per_hectare: [2, 45], scale: [0.6, 2.5], patchiness: 0.8}
rocks: {shapes: rock, per_hectare: [0, 25], scale: [0.2, 2.0], patchiness: 0.6}
clutter: {shapes: [fence, fence, log, bale], per_hectare: [4, 40]}
