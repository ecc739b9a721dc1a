# A giraffe swings both legs of one side almost together, has no trot, and spreads its front legs to drink.
gaits:
  walk: {stride: 0.85, seconds: 1.45, duty: 0.66, footfalls: [0.13, 0.63, 0, 0.5], lift: 0.045, fold_deg: 45, crouch: 0.024, bounce: 0.003, neck_deg: -10, tail_deg: 2}
  gallop: {stride: 1.8, seconds: 0.8, duty: 0.3, footfalls: [0.52, 0.4, 0, 0.11], lift: 0.15, fold_deg: 85, crouch: 0.04, bounce: 0.015, rock_deg: 5, arch_rad: 0.06, neck_deg: -16, tail_deg: 85}
stoops:
  drink: {neck_rad: 1.95, tilt_rad: 0.24, sink: 0.02, face_deg: -60, sway_rad: 0.02, splay_deg: 40, steps: [0.14, 0.14, 0.02, -0.01]}
  sniff: {nose_height: 0.75, face_deg: -40, tilt_rad: 0.03, sink: 0, steps: [0.05, -0.05, 0.05, -0.03]}
carriages:
  browse: {neck_deg: 6, face_deg: 18, sway_deg: 10}
  groom: {neck_deg: -45, face_deg: -60, turn_deg: 130, sway_deg: 6}
lie: {neck_deg: 5, leg_radius: 0.025}
behaviour:
  clips: {idle: 28, walk: 27, browse: 20, alert: 12, sniff: 4, drink: 3, gallop: 3, lie: 2, groom: 1}
  states: {graze: 3, idle: 3, walk: 4, run: 0.3}
  feeding: browse
  suppleness: 0.6
