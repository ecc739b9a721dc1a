# Red earth, stones and grey thorn.
patterns: [stones]
soil: ["#a0684c", "#955f48", "#ad7a5c", "#7d5c4c", "#84726a"]
green: ["#6d7042", "#77744a"]
dry: ["#8f7f66", "#7d7062", "#a08c6c"]
cover: [0.05, 0.55]
foliage: ["#525c38", "#5e6444"]
dry_foliage: ["#77705f", "#6b6358"]
grass_height_m: [0.0, 0.4]
pond_share: 0.05
tracks: [1, 8]
trees: {shapes: [acacia, dead_tree], per_hectare: [3, 20], scale: [0.5, 1.0]}
bushes: {shapes: [thorn, thorn, bush], per_hectare: [30, 160], scale: [0.4, 2.4], patchiness: 0.6}
rocks: {shapes: rock, per_hectare: [30, 200], scale: [0.12, 1.2], patchiness: 0.5}
clutter: {shapes: [mound, log], per_hectare: [2, 14]}
