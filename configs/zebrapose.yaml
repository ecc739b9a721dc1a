# ZebraPose's set-up: 250 zebras seen by three drones at 1080p. Its 18,000 frames are --set scenes=6000.
# For the paper's upscaled crops, run `synthgen export` with --crop-scale.
seed: 0
scenes: 8
image: {size: [1920, 1080], quality: draft}
herds:
  - {animal: zebra, count: 250, scale: [0.7, 1.15], spacing: [1, 4]}
cameras:
  - {kind: aerial, views: 3, altitude_m: [5, 50], pitch_deg: [15, 90], fov_deg: [50, 80], empty_share: 0}
world:
  biomes: [savanna, red_scrub, pasture, steppe, forest, snow, farmland]
split: {val: 0.2}
