# An elephant's fastest gait is an amble, which always keeps a foot on the ground. It feeds and drinks with its trunk.
gaits:
  walk: {stride: 0.78, seconds: 1.55, duty: 0.68, footfalls: [0.2, 0.7, 0, 0.5], lift: 0.04, fold_deg: 36, crouch: 0.024, bounce: 0.002, neck_deg: -2, tail_deg: 3, curl: 0.55}
  amble: {stride: 1.15, seconds: 0.8, duty: 0.48, footfalls: [0.22, 0.72, 0, 0.5], lift: 0.08, fold_deg: 55, crouch: 0.034, bounce: 0.003, neck_deg: 5, tail_deg: 50, curl: 0.65}
stoops:
  graze: {neck_rad: 0.22, tilt_rad: 0.02, sink: 0, face_deg: -70, sway_rad: 0.08, steps: [0.07, -0.06, -0.03, 0.08], trunk: [[-70, -72, -70, -60], [-75, -90, -115, -190]]}
carriages:
  browse: {neck_deg: 12, face_deg: -40, sway_deg: 6, trunk: [[-15, 25, 55, 60, 20], [-30, -5, 15, 0, -70]]}
  drink: {neck_deg: 4, face_deg: -54, sway_deg: 3, trunk: [[-55, -70, -135, -225, -290], [-60, -78, -100, -130, -170]]}
  sniff: {neck_deg: 9, face_deg: -46, sway_deg: 10, trunk: [[-45, -30, 40, 85, 30], [-55, -65, -45, 10, 40]]}
lie: {outstretched: true, kneeling: true, neck_deg: 10, leg_radius: 0.07}
behaviour:
  clips: {walk: 36, idle: 25, graze: 14, alert: 8, browse: 5, drink: 5, sniff: 4, amble: 2.5, lie: 0.5}
  states: {graze: 4, idle: 2, walk: 4, run: 0.2}
  suppleness: 0.35
