# Goes with deer_stills. It shows what the edges of a survey's frames show: trunks and dead trees seen aslant, often
# in a low sun, which a detector would otherwise take for deer.
seed: 29
scenes: 160
image: {size: [320, 320], quality: draft}
herds:
  - {animal: deer, count: [10, 25], spacing: [4, 9], scale: [1, 1.25]}
cameras:
  - {kind: aerial, views: 3, altitude_m: [70, 100], pitch_deg: [40, 65], fov_deg: [13, 18], empty_share: 0.7}
world:
  biomes: forest
  radius_m: 60
light: {sun_elevation_deg: [8, 45], overcast_share: 0.15}
split: {val: 0.1}
