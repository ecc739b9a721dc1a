# Camels and llamas pace where a horse would trot.
gaits:
  walk: {stride: 0.95, seconds: 1.4, duty: 0.65, footfalls: [0.12, 0.62, 0, 0.5], lift: 0.055, fold_deg: 48, crouch: 0.028, bounce: 0.003, neck_deg: -5, tail_deg: 2, curl: 0.8}
  pace: {stride: 1.5, seconds: 0.8, duty: 0.41, footfalls: [0.03, 0.53, 0, 0.5], lift: 0.12, fold_deg: 72, crouch: 0.04, bounce: 0.01, neck_deg: -10, tail_deg: 15, curl: 0.8}
  gallop: {stride: 2.1, seconds: 0.68, duty: 0.28, footfalls: [0.36, 0.52, 0, 0.15], lift: 0.18, fold_deg: 90, crouch: 0.048, bounce: 0.018, rock_deg: 4, arch_rad: 0.05, neck_deg: -16, tail_deg: 45}
stoops:
  graze: {face_deg: -50, tilt_rad: 0.08}
  drink: {nose_height: 0.045, face_deg: -42, tilt_rad: 0.08, sway_rad: 0.03, steps: [0.05, 0.03, 0.02, -0.02]}
carriages:
  browse: {neck_deg: 22, face_deg: 28, sway_deg: 10}
  groom: {neck_deg: -10, face_deg: -25, turn_deg: 145, sway_deg: 8}
behaviour:
  clips: {idle: 28, walk: 30, graze: 10, browse: 8, lie: 10, alert: 6, pace: 4, drink: 2, gallop: 1, groom: 1}
  states: {graze: 3, idle: 2, walk: 5, run: 0.2}
  suppleness: 0.8
