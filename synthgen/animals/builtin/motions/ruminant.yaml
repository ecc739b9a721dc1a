# Cattle, deer, antelopes, sheep and goats.
gaits:
  walk: {stride: 0.88, seconds: 1.3, duty: 0.64, footfalls: [0.25, 0.75, 0, 0.5], lift: 0.065, fold_deg: 55, crouch: 0.027, bounce: 0.003, neck_deg: -14, tail_deg: 2}
  trot: {stride: 1.4, seconds: 0.75, duty: 0.41, footfalls: [0.5, 0, 0, 0.5], lift: 0.13, fold_deg: 78, crouch: 0.04, bounce: 0.012, tail_deg: 18}
  gallop: {stride: 2.4, seconds: 0.6, duty: 0.25, footfalls: [0.38, 0.52, 0, 0.13], lift: 0.21, fold_deg: 98, crouch: 0.05, bounce: 0.02, rock_deg: 6, neck_deg: -8, tail_deg: 50}
  bound: {stride: 3.0, seconds: 0.7, duty: 0.19, footfalls: [0.55, 0.52, 0, 0.02], lift: 0.28, fold_deg: 115, crouch: 0.05, bounce: 0.035, rock_deg: 8, arch_rad: 0.12, tail_deg: 80}
stoops:
  graze: {}
  drink: {nose_height: 0.045, face_deg: -52, sway_rad: 0.03, steps: [0.05, 0.03, 0.02, -0.02]}
  sniff: {nose_height: 0.3, face_deg: -38, sway_rad: 0.25, steps: [0.05, -0.06, 0.06, -0.04]}
carriages:
  browse: {neck_deg: 20, face_deg: 22, sway_deg: 10}
  groom: {neck_deg: -22, face_deg: -30, turn_deg: 130, sway_deg: 8}
behaviour:
  clips: {idle: 26, graze: 26, walk: 21, alert: 7, lie: 5, trot: 4, gallop: 3, browse: 2, drink: 2, sniff: 2, groom: 1, bound: 1}
