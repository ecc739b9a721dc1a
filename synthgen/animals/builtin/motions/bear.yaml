# Bears speed up from a walk to an amble, and forage with the head low.
gaits:
  walk: {stride: 0.95, seconds: 1.45, duty: 0.66, footfalls: [0.17, 0.67, 0, 0.5], lift: 0.055, fold_deg: 52, crouch: 0.035, bounce: 0.003, neck_deg: -12}
  amble: {stride: 1.35, seconds: 0.88, duty: 0.48, footfalls: [0.15, 0.65, 0, 0.5], lift: 0.1, fold_deg: 68, crouch: 0.048, bounce: 0.005, neck_deg: -8}
  gallop: {stride: 2.2, seconds: 0.62, duty: 0.28, footfalls: [0.4, 0.54, 0, 0.12], lift: 0.17, fold_deg: 88, crouch: 0.058, bounce: 0.02, rock_deg: 6, neck_deg: -2}
stoops:
  graze: {nose_height: 0.07, face_deg: -62, neck_rad: 1.1, tilt_rad: 0.18}
  drink: {nose_height: 0.055, face_deg: -52, neck_rad: 1.1, tilt_rad: 0.18, sway_rad: 0.03, steps: [0.05, 0.03, 0.02, -0.02]}
  sniff: {nose_height: 0.22, face_deg: -42, neck_rad: 1.1, sway_rad: 0.25, steps: [0.05, -0.06, 0.06, -0.04]}
carriages:
  sit: {seated: true, neck_deg: 8, face_deg: -20, sway_deg: 25}
  browse: {neck_deg: 25, face_deg: 15, sway_deg: 12}
  groom: {seated: true, neck_deg: -45, face_deg: -50, turn_deg: 65, sway_deg: 10}
lie: {outstretched: true, neck_deg: 16, leg_radius: 0.055}
behaviour:
  clips: {walk: 32, idle: 18, graze: 13, sniff: 10, alert: 8, sit: 6, lie: 4, amble: 3, gallop: 2, browse: 2, drink: 1, groom: 1}
  states: {graze: 4, idle: 1.5, walk: 4, run: 0.2}
  suppleness: 0.7
