# One walking animal, filmed from nearby, on which to score strides and animations with tools/motion_accuracy.py.
seed: 2102
scenes: 24
image: {size: [448, 288], quality: draft}
herds:
  - {animal: horse, count: 1, flees_within_m: 0, states: [walk]}
cameras:
  - {kind: flight, views: 42, fps: 12, route: follow, altitude_m: [3, 4], pitch_deg: [10, 20], fov_deg: [28, 34]}
world: {biomes: [pasture, steppe], radius_m: 30, trees: 0, bushes: 0, grass_height_m: [0, 0.05]}
