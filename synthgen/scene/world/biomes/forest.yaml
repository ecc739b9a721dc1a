# Mixed stands with clearings and edges.
patterns: [litter, grass]
soil: ["#54432f", "#6a5338", "#463a2c"]
green: ["#4d672c", "#5d7535", "#41582a"]
dry: ["#86703e", "#77693f", "#8a6236"]
cover: [0.5, 1.0]
foliage: ["#34501f", "#456226", "#2b4022"]
dry_foliage: ["#8a6a26", "#7d4a20", "#4d5a28"]
relief_m: [0.3, 1.4]
grass_height_m: [0.1, 0.7]
pond_share: 0.1
trees: {shapes: [broadleaf, broadleaf, conifer, conifer, dead_tree], per_hectare: [50, 130], scale: [0.8, 1.5], patchiness: 1.0}
bushes: {shapes: bush, per_hectare: [15, 80], scale: [0.5, 2.0], patchiness: 0.6}
rocks: {shapes: rock, per_hectare: [2, 25], scale: [0.3, 1.8]}
clutter: {shapes: log, per_hectare: [6, 30]}
