# Rhinos carry the head low, and trot or gallop for all their weight.
gaits:
  walk: {stride: 0.78, seconds: 1.45, duty: 0.67, footfalls: [0.25, 0.75, 0, 0.5], lift: 0.045, fold_deg: 42, crouch: 0.024, bounce: 0.002, neck_deg: -4, tail_deg: 3, curl: 0.75}
  trot: {stride: 1.2, seconds: 0.75, duty: 0.44, footfalls: [0.5, 0, 0, 0.5], lift: 0.1, fold_deg: 66, crouch: 0.034, bounce: 0.01, neck_deg: 10, tail_deg: 75, curl: 0.8}
  gallop: {stride: 1.8, seconds: 0.6, duty: 0.3, footfalls: [0.36, 0.52, 0, 0.15], lift: 0.13, fold_deg: 82, crouch: 0.042, bounce: 0.015, rock_deg: 4, arch_rad: 0.04, neck_deg: 4, tail_deg: 85, curl: 0.8}
stoops:
  graze: {face_deg: -58, neck_rad: 0.7, tilt_rad: 0.1, sway_rad: 0.12, steps: [0.07, -0.08, -0.03, 0.08]}
  drink: {nose_height: 0.045, face_deg: -50, neck_rad: 0.7, tilt_rad: 0.1, sway_rad: 0.03, steps: [0.04, 0.02, 0.02, -0.02]}
  sniff: {nose_height: 0.18, face_deg: -42, neck_rad: 0.7, tilt_rad: 0.1, steps: [0.05, -0.06, 0.06, -0.04]}
carriages:
  browse: {neck_deg: 20, face_deg: -5, sway_deg: 8}
lie: {neck_deg: 14, leg_radius: 0.06}
behaviour:
  clips: {idle: 26, walk: 25, graze: 22, alert: 10, lie: 4, browse: 3, sniff: 3, trot: 3, drink: 2, gallop: 2}
  states: {graze: 5, idle: 2, walk: 3, run: 0.3}
  suppleness: 0.4
