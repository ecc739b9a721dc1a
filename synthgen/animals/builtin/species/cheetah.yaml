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
  head: {poll: [0.86, 1.125], iris: "#a8641c"}
  ears: {length: 0.24, pointing: [0, 0.8, 1]}
proportions: {length: 0.97, width: 0.88, leg_length: 1.2, leg_thickness: 0.76, neck_thickness: 0.88, neck_length: 0.95, head: 0.96, muzzle: 0.8, tail: 1.1}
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
      - {where: tail, colour: "#d8c8a4", reach: 0.38, soft: 0.05}
      - {where: bars, spacing: 0.06, colour: "#1c1612", reach: 0.2, soft: 0.05, parts: [tail]}
      - {where: muzzle, colour: "#d0b484", reach: 0.38, soft: 0.15}
      - {where: tear_marks, colour: "#14100e", reach: 0.022, soft: 0.012}
      - {where: ears, colour: "#44362a", reach: -0.2, soft: 0.3, opacity: 0.8}
