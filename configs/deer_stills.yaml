# Trains a detector for deer_survey. Small stills at its scale show far more deer, grounds and lights for their cost
# than its own frames do, at the pitches that its wide lens spans. Logs are what a deer is most often mistaken for.
seed: 23
scenes: 240
image: {size: [320, 320], quality: draft}
herds:
  - {animal: deer, count: [50, 80], spacing: [1.2, 3], scale: [1, 1.25]}
cameras:
  - {kind: aerial, views: 5, altitude_m: [70, 100], pitch_deg: [50, 90], fov_deg: [15, 19], empty_share: 0.25}
world:
  biomes: forest
  radius_m: 60
  clutter: [300, 900]
split: {val: 0.05}
