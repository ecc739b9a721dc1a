# Horses and zebras. Only some breeds amble or pace, so those are played only where a config names them.
gaits:
  walk: {stride: 0.92, seconds: 1.15, duty: 0.62, footfalls: [0.25, 0.75, 0, 0.5], lift: 0.06, fold_deg: 52, crouch: 0.028, bounce: 0.004, neck_deg: -10, tail_deg: 6}
  trot: {stride: 1.45, seconds: 0.73, duty: 0.4, footfalls: [0.5, 0, 0, 0.5], lift: 0.15, fold_deg: 82, crouch: 0.04, bounce: 0.012, neck_deg: 9, tail_deg: 28}
  gallop: {stride: 2.4, seconds: 0.6, duty: 0.26, footfalls: [0.33, 0.5, 0, 0.16], lift: 0.23, fold_deg: 100, crouch: 0.05, bounce: 0.02, rock_deg: 5, neck_deg: 3, tail_deg: 52}
  amble: {stride: 1.2, seconds: 0.65, duty: 0.44, footfalls: [0.22, 0.72, 0, 0.5], lift: 0.14, fold_deg: 85, crouch: 0.035, bounce: 0.003, neck_deg: 14, tail_deg: 18}
  pace: {stride: 1.55, seconds: 0.65, duty: 0.36, footfalls: [0.03, 0.53, 0, 0.5], lift: 0.13, fold_deg: 75, crouch: 0.04, bounce: 0.01, neck_deg: 6, tail_deg: 28}
stoops:
  graze: {}
  drink: {nose_height: 0.045, face_deg: -55, sway_rad: 0.03, steps: [0.05, 0.03, 0.02, -0.02]}
  sniff: {nose_height: 0.35, face_deg: -42, sway_rad: 0.25, steps: [0.05, -0.06, 0.06, -0.04]}
carriages:
  groom: {neck_deg: -30, face_deg: -35, turn_deg: 140, sway_deg: 8}
behaviour:
  clips: {idle: 28, graze: 26, walk: 21, alert: 7, trot: 6, gallop: 4, lie: 3, drink: 2, sniff: 2, groom: 1}
