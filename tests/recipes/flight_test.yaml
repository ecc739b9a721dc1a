# Low flights on which to score behaviour, with tools/motion_accuracy.py or `synthgen eval`.
seed: 2101
scenes: 40
image: {size: [512, 288], quality: draft}
herds:
  - {animal: zebra, count: [1, 3], chance: 0.5, flees_within_m: 0, states: &states {graze: 3, idle: 2, walk: 3, run: 1}}
  - {animal: cattle, count: [1, 3], chance: 0.5, flees_within_m: 0, states: *states}
  - {animal: horse, count: [1, 2], flees_within_m: 0, states: *states}
cameras:
  - {kind: flight, views: 20, fps: 5, route: [follow, orbit], altitude_m: [10, 18], pitch_deg: [25, 80], fov_deg: [30, 45], speed_m_s: [1, 3]}
world: {biomes: [savanna, pasture, steppe], radius_m: 30, trees: 0}
