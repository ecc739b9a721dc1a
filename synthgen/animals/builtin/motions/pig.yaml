# Pigs root with the snout, and hardly turn the head.
gaits:
  walk: {stride: 0.8, seconds: 1.2, duty: 0.65, footfalls: [0.32, 0.82, 0, 0.5], lift: 0.05, fold_deg: 48, crouch: 0.024, bounce: 0.003, neck_deg: -5, tail_deg: 8}
  trot: {stride: 1.2, seconds: 0.68, duty: 0.43, footfalls: [0.5, 0, 0, 0.5], lift: 0.1, fold_deg: 68, crouch: 0.034, bounce: 0.01, neck_deg: 2, tail_deg: 45}
  gallop: {stride: 2.0, seconds: 0.55, duty: 0.26, footfalls: [0.42, 0.53, 0, 0.1], lift: 0.15, fold_deg: 88, crouch: 0.044, bounce: 0.02, rock_deg: 6, arch_rad: 0.06, tail_deg: 85}
stoops:
  graze: {nose_height: 0.045, face_deg: -62, neck_rad: 0.7, sway_rad: 0.2, steps: [0.07, -0.08, -0.03, 0.08]}
  drink: {nose_height: 0.05, face_deg: -48, neck_rad: 0.7, sway_rad: 0.03, steps: [0.04, 0.02, 0.02, -0.02]}
  sniff: {nose_height: 0.16, face_deg: -38, neck_rad: 0.7, sway_rad: 0.25, steps: [0.05, -0.06, 0.06, -0.04]}
lie: {neck_deg: 6}
behaviour:
  clips: {graze: 28, walk: 25, idle: 16, sniff: 12, trot: 7, alert: 5, lie: 3, gallop: 2, drink: 2}
  states: {graze: 5, idle: 1, walk: 4, run: 0.5}
  suppleness: 0.45
