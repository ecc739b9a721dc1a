# The cheetah: long legs, a deep chest over a narrow waist, and a small head.
plan: cat
outline:
  trunk:
    - [-0.800, 0.950, 0.740, 0.090, 0.0]
    - [-0.660, 1.010, 0.720, 0.118, 0.0]
    - [-0.480, 1.025, 0.720, 0.115, 0.05]
    - [-0.280, 0.995, 0.665, 0.125, 0.05]
    - [-0.050, 0.960, 0.550, 0.155, 0.0]
    - [0.170, 0.970, 0.485, 0.162, 0.0]
    - [0.370, 1.010, 0.495, 0.140, -0.1]
    - [0.520, 0.965, 0.550, 0.120, -0.05]
    - [0.650, 0.900, 0.650, 0.095, 0.0]
  neck: {end: [0.85, 1.0]}
  head:
    poll: [0.86, 1.125]
    iris: "#8a5418"
    marks:
      - {line: [[0.05, -0.44], [0.1, -0.44]], width: 0.1, colour: "#e8e0cc", opacity: 0.7, soft: 0.07, from_x: 0.86}  # lip
      - {line: [[0.13, -0.17], [0.105, -0.25], [0.16, -0.34], [0.2, -0.42], [0.18, -0.52]], width: 0.026, colour: "#14100e", from_x: 0.68}  # tear mark
      - {line: [[0, -0.272], [0.055, -0.268], [0, -0.33], [0, -0.29]], width: 0.04, colour: "#181312", from_x: 0.92}  # nose
      - {line: [[0, -0.33], [0, -0.45], [0.06, -0.495]], width: 0.016, colour: "#161110", from_x: 0.88}  # cleft of the lip
  ears: {length: 0.24, width: 0.28, pointing: [0, 0.8, 1]}
proportions: {width: 0.88, leg_length: 1.2, leg_thickness: 0.76, neck_thickness: 0.88, neck_length: 0.95, head: 0.96, muzzle: 0.8}
measurements: {length: 1.22, tail: 0.78, weight_kg: 42}
bodies:
  - {name: female, share: 3, height: 0.75}
  - {name: male, kind: male, share: 3, height: 0.82}
  - {name: cub, kind: young, height: 0.36}
coats:
  - name: spotted
    layers:
      - {where: all, colour: ["#bc9558", "#d0b07c"]}
      - {where: belly, colour: "#e6dcc8", reach: 0.27, soft: 0.3}
      - {where: throat, colour: "#e6dcc8", reach: 0.25, soft: 0.3}
      - {where: spots, spacing: 0.05, colour: "#1c1612", reach: [0.23, 0.28], soft: 0.05}
      - {where: tail, colour: "#1c1612", reach: 0.3, soft: 0.01}
      - {where: tail, colour: "#dcd0b4", reach: 0.25, soft: 0.01}
      - {where: tail, colour: "#1c1612", reach: 0.2, soft: 0.01}
      - {where: tail, colour: "#e6dcc8", reach: 0.15, soft: 0.01}
      - {where: tail, colour: "#1c1612", reach: 0.11, soft: 0.01}
      - {where: tail, colour: "#e6dcc8", reach: 0.06, soft: 0.01}
      - {where: muzzle, colour: "#d0b484", reach: 0.38, soft: 0.15}
      - {where: ears, colour: "#44362a", reach: -0.2, soft: 0.3, opacity: 0.8}
