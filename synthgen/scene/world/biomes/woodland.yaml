# A dense wood of thin trees over leaf litter, as a camera trap sees it.
patterns: [litter, litter, grass]
soil: ["#54432f", "#6a5338", "#463a2c", "#7d6a4c"]
green: ["#4d772c", "#5d8535", "#3f6a34"]
dry: ["#86703e", "#77693f", "#8a6236"]
cover: [0.3, 1.0]
foliage: ["#3c5c22", "#55782c", "#2b4022"]
dry_foliage: ["#8a6a26", "#7d4a20", "#4d5a28"]
relief_m: [0.1, 0.8]
hills_m: [0, 40]
grass_height_m: [0.0, 0.4]
trees: {shapes: [pole, pole, pole, pole, conifer, dead_tree], per_hectare: [150, 700], scale: [0.6, 1.8], patchiness: 0.5}
bushes: {shapes: [bush, thorn], per_hectare: [20, 150], scale: [0.5, 2.2], patchiness: 0.6}
rocks: {shapes: rock, per_hectare: [0, 40], scale: [0.2, 1.2]}
clutter: {shapes: [log, log, brushwood], per_hectare: [20, 120], scale: [0.5, 1.3]}
