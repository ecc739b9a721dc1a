# Cats rest and watch for much of the day, stalk low, and crouch to drink.
gaits:
  walk: {stride: 1.05, seconds: 1.5, duty: 0.63, footfalls: [0.2, 0.7, 0, 0.5], lift: 0.07, fold_deg: 55, crouch: 0.045, bounce: 0.003, neck_deg: -18}
  trot: {stride: 1.65, seconds: 0.85, duty: 0.42, footfalls: [0.5, 0, 0, 0.5], lift: 0.13, fold_deg: 78, crouch: 0.06, bounce: 0.012, neck_deg: -12, tail_deg: 12}
  gallop: {stride: 3.1, seconds: 0.66, duty: 0.21, footfalls: [0.56, 0.44, 0, 0.09], lift: 0.25, fold_deg: 95, crouch: 0.065, bounce: 0.025, rock_deg: 6, arch_rad: 0.15, neck_deg: -8, tail_deg: 40}
  bound: {stride: 2.9, seconds: 0.7, duty: 0.22, footfalls: [0.55, 0.5, 0, 0.01], lift: 0.26, fold_deg: 100, crouch: 0.07, bounce: 0.035, rock_deg: 8, arch_rad: 0.16, tail_deg: 55}
stoops:
  sniff: {nose_height: 0.14, face_deg: -45, neck_rad: 1.1, tilt_rad: 0.18, sway_rad: 0.25}
  drink: {nose_height: 0.07, face_deg: -35, neck_rad: 0.75, tilt_rad: 0.1, sink: 0.28, sway_rad: 0.03, steps: [0.12, 0.1, 0.14, 0.12]}
carriages:
  sit: {seated: true, hunch: 1, neck_deg: 22, face_deg: -2, sway_deg: 30}
  crouch: {sink: 0.27, pitch_deg: -2, neck_deg: -22, face_deg: -3, sway_deg: 6, steps: [0.22, 0.02, 0.06, 0.2]}
  groom: {seated: true, hunch: 1, neck_deg: -55, face_deg: -55, turn_deg: 80, sway_deg: 12}
lie: {outstretched: true, neck_deg: 28}
behaviour:
  clips: {walk: 28, idle: 16, lie: 16, alert: 13, sit: 11, crouch: 4, trot: 4, sniff: 3, gallop: 2, groom: 1.5, drink: 1, bound: 0.5}
  states: {graze: 0.5, idle: 4, walk: 5, run: 0.3}
  feeding: sniff
