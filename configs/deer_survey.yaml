# BEHAVE-UAV's survey: deer in forest, clearings and edges, filmed straight down from 70 to 100 m.
# Each scene is one sequence. The paper's 16-bit frames are --set image.format=png16.
seed: 0
scenes: 2
image: {size: [1920, 1080], quality: draft}
herds:
  - {animal: deer, count: [10, 45], spacing: [1.5, 5], scale: [1, 1.25]}
cameras:
  - kind: flight
    views: 30
    fps: 10
    route: spline
    altitude_m: [70, 100]
    pitch_deg: 90
    fov_deg: 90
    speed_m_s: [5, 12]
    jitter_deg: 0.3
world:
  biomes: forest
  radius_m: 110
