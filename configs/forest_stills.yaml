# Goes with deer_stills. It shows what the edges of a survey's frames show: trunks and dead trees seen aslant, in a
# low sun, which a detector would otherwise take for deer.
seed: 29
scenes: 120
image: {size: [320, 320], quality: draft}
herds:
  - {animal: deer, count: [25, 40], spacing: [2, 5], scale: [1, 1.25]}
cameras:
  - {kind: aerial, views: 4, altitude_m: [70, 100], pitch_deg: [42, 70], fov_deg: [14, 19], empty_share: 0.4}
world:
  biomes: open_wood
  radius_m: 50
light: {sun_elevation_deg: [8, 30], overcast_share: 0.05}
split: {val: 0.02}
