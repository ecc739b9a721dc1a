# A woolly sheep. The trunk, neck and upper legs are drawn round the fleece.
like: deer
species: sheep
outline:
  trunk:
    - [-0.640, 0.930, 0.560, 0.180, 0.0]
    - [-0.480, 1.000, 0.490, 0.225, 0.0]
    - [-0.280, 1.015, 0.450, 0.250, 0.0]
    - [-0.050, 1.000, 0.410, 0.270, -0.05]
    - [0.200, 1.005, 0.420, 0.235, -0.05]
    - [0.400, 0.985, 0.440, 0.195, -0.05]
    - [0.580, 0.900, 0.530, 0.150, 0.0]
  neck:
    start: [0.36, 0.77]
    end: [0.72, 1.05]
    sections:
      - [-0.15, 0.200, -0.180, 0.150, 0.0]
      - [0.20, 0.185, -0.220, 0.150, 0.0]
      - [0.55, 0.140, -0.170, 0.122, 0.0]
      - [0.85, 0.115, -0.125, 0.098, 0.0]
      - [1.16, 0.070, -0.070, 0.070, 0.0]
  head:
    poll: [0.765, 1.165]
    length: 0.35
    pitch_deg: -36
    sections:
      - [-0.10, -0.040, -0.360, 0.160, 0.0]
      - [0.08, 0.030, -0.460, 0.190, 0.1]
      - [0.27, 0.050, -0.510, 0.195, 0.15]
      - [0.45, 0.035, -0.470, 0.165, 0.05]
      - [0.63, 0.020, -0.390, 0.122, -0.05]
      - [0.82, -0.010, -0.330, 0.102, -0.05]
      - [1.01, -0.065, -0.270, 0.088, 0.0]
    masses:
      - {at: [0.34, 0.155, -0.095], radii: [0.075, 0.052, 0.06], blend: 0.03}
    eye: [0.35, 0.21, -0.1]
    eye_size: 0.045
    iris: "#7a5c28"
    mouth: [[0.72, -0.27], [0.88, -0.245], [1.03, -0.22]]
  front_leg:
    sections:
      - [0.000, 0.385, 0.300, 0.033, 0.100]
      - [0.045, 0.356, 0.295, 0.029, 0.100]
      - [0.092, 0.340, 0.282, 0.027, 0.100]
      - [0.140, 0.334, 0.290, 0.020, 0.099]
      - [0.215, 0.335, 0.290, 0.020, 0.098]
      - [0.262, 0.345, 0.283, 0.030, 0.098]
      - [0.320, 0.342, 0.280, 0.027, 0.101]
      - [0.390, 0.360, 0.258, 0.042, 0.108]
      - [0.470, 0.410, 0.215, 0.072, 0.118]
      - [0.660, 0.490, 0.170, 0.090, 0.120]
      - [0.950, 0.400, 0.200, 0.060, 0.070]
    joints: [[0.29, 0.87], [0.42, 0.68], [0.29, 0.51], [0.314, 0.262], [0.311, 0.092], [0.328, 0.042]]
  back_leg:
    sections:
      - [0.000, -0.425, -0.508, 0.032, 0.110]
      - [0.045, -0.453, -0.513, 0.028, 0.110]
      - [0.096, -0.470, -0.528, 0.027, 0.110]
      - [0.145, -0.481, -0.526, 0.020, 0.109]
      - [0.265, -0.494, -0.546, 0.022, 0.106]
      - [0.330, -0.474, -0.566, 0.030, 0.106]
      - [0.390, -0.430, -0.556, 0.040, 0.112]
      - [0.470, -0.340, -0.570, 0.075, 0.125]
      - [0.600, -0.250, -0.610, 0.108, 0.132]
      - [0.780, -0.220, -0.625, 0.115, 0.120]
      - [0.970, -0.240, -0.540, 0.080, 0.080]
    joints: [[-0.43, 0.80], [-0.32, 0.57], [-0.52, 0.325], [-0.499, 0.096], [-0.48, 0.042]]
  withers_x: 0.26
  croup_x: -0.35
  hoof_height: 0.042
  grooves: []
  ears: {at: [0.08, 0.17, -0.10], length: 0.40, width: 0.18, pointing: [-0.15, 1, 0.1], opening: [1, 0.1, -0.4], roundness: 0.4}
  tail:
    path: [[-0.54, 0.93, 0.036], [-0.625, 0.88, 0.04], [-0.66, 0.76, 0.036], [-0.66, 0.62, 0.022]]
  horns:
    - [[0.04, 0.09, -0.06, 0.085], [-0.12, 0.24, 0.10, 0.08], [-0.38, 0.34, -0.06, 0.068], [-0.34, 0.40, -0.38, 0.054], [-0.06, 0.46, -0.48, 0.036], [0.12, 0.56, -0.30, 0.005]]
proportions: {length: 0.96, leg_length: 1, leg_thickness: 1, width: 1, head: 1.05, neck_length: 0.9, neck_thickness: 1}

bodies:
  - {name: ewe, share: 5, height: 0.72, proportions: {horns: 0}}
  - {name: shorn_ewe, share: 1.5, height: 0.69, proportions: {horns: 0, width: 0.78, belly: 0.92, leg_length: 1.08, neck_thickness: 0.78}}
  - {name: ram, share: 0.8, height: 0.84, proportions: {width: 1.05, neck_thickness: 1.12, head: 1.1, leg_thickness: 1.15}}
  - {name: lamb, share: 2, height: 0.45, proportions: {horns: 0, leg_length: 1.15, length: 0.82, width: 0.76, belly: 0.86, neck_length: 0.85, neck_thickness: 0.85, head: 1.12, muzzle: 0.75, leg_thickness: 1.2, tail: 1.3}}

coats:
  - name: white
    share: 5
    layers:
      - &fleece {where: all, colour: ["#b0a284", "#d8d0bc"]}
      - &locks {where: dapples, colour: "#e2dccb", reach: 0.45, soft: 0.6, ragged: 0.12, opacity: 0.5}
      - {where: head, colour: "#dcd6c8", soft: 0.4}
      - {where: nose, colour: ["#302826", "#a88478"], reach: 0.06, soft: 0.03}
  - name: black_faced
    share: 2
    layers:
      - *fleece
      - *locks
      - {where: head, colour: ["#1a1818", "#40302a"], reach: -0.2, soft: 0.3, ragged: 0.05}
      - {where: legs, colour: "#221e1c", reach: 0.37, soft: 0.05, ragged: 0.01}
  - name: dark
    share: 0.6
    layers:
      - {where: all, colour: ["#221e1c", "#54402e"]}
markings:
  - {where: inner_ears, colour: "#a8887c", reach: 0.4, soft: 0.3, opacity: 0.5}
  - {where: horns, colour: ["#6e604a", "#b0a080"], reach: 1}
  - {where: hooves, colour: "#2a2622", soft: 0.006}
fur: {grain: 0.07, mottle: 0.12, dirt: [0.1, 0.6], roughness: 0.95}

gaits:
  walk: {stride: 0.85, lift: 0.06, fold_deg: 52}
  trot: {stride: 1.3, duty: 0.42, lift: 0.11, fold_deg: 72}
  gallop: {stride: 2.0, duty: 0.28, footfalls: [0.38, 0.52, 0, 0.13], lift: 0.18, fold_deg: 92, rock_deg: 5, tail_deg: 25}
