# Dogs, wolves and foxes travel at a trot, and follow their noses.
gaits:
  walk: {stride: 1.0, seconds: 1.3, duty: 0.63, footfalls: [0.17, 0.67, 0, 0.5], lift: 0.06, fold_deg: 55, crouch: 0.035, bounce: 0.003, neck_deg: -16, tail_deg: 10}
  trot: {stride: 1.6, seconds: 0.78, duty: 0.41, footfalls: [0.5, 0, 0, 0.5], lift: 0.12, fold_deg: 78, crouch: 0.05, bounce: 0.012, neck_deg: -14, tail_deg: 30}
  gallop: {stride: 3.0, seconds: 0.62, duty: 0.22, footfalls: [0.56, 0.44, 0, 0.09], lift: 0.23, fold_deg: 98, crouch: 0.06, bounce: 0.025, rock_deg: 6, arch_rad: 0.14, neck_deg: -14, tail_deg: 45}
  pace: {stride: 1.3, seconds: 0.9, duty: 0.52, footfalls: [0.03, 0.53, 0, 0.5], lift: 0.08, fold_deg: 62, crouch: 0.045, bounce: 0.005, neck_deg: -18, tail_deg: 12}
  bound: {stride: 2.6, seconds: 0.68, duty: 0.23, footfalls: [0.53, 0.5, 0, 0.02], lift: 0.24, fold_deg: 100, crouch: 0.06, bounce: 0.035, rock_deg: 8, arch_rad: 0.14, tail_deg: 55}
stoops:
  sniff: {nose_height: 0.08, face_deg: -58, neck_rad: 1.35, tilt_rad: 0.2, sway_rad: 0.25}
  drink: {nose_height: 0.06, face_deg: -55, neck_rad: 1.35, tilt_rad: 0.2, sway_rad: 0.03, steps: [0.05, 0.03, 0.02, -0.02]}
carriages:
  sit: {seated: true, neck_deg: -8, face_deg: -9, sway_deg: 25}
  crouch: {sink: 0.17, pitch_deg: -4, neck_deg: -32, face_deg: -9, sway_deg: 6, steps: [0.14, -0.04, 0.02, 0.14]}
  groom: {seated: true, neck_deg: -60, face_deg: -35, turn_deg: 105, sway_deg: 10}
lie: {outstretched: true, neck_deg: 12}
behaviour:
  clips: {walk: 22, idle: 18, trot: 16, alert: 12, sniff: 11, sit: 8, lie: 5, gallop: 3, crouch: 1.5, drink: 1, groom: 1, pace: 1, bound: 0.5}
  states: {graze: 1.5, idle: 2, walk: 5, run: 1}
  feeding: sniff
