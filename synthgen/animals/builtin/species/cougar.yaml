# The cougar. A cat's "cannon" is its metacarpus or metatarsus, and its "hoof" is the paw.
species: cougar
outline:
  trunk:
    - [-0.800, 0.960, 0.720, 0.100, 0.0]
    - [-0.660, 1.020, 0.660, 0.135, 0.0]
    - [-0.480, 1.035, 0.590, 0.145, 0.05]
    - [-0.280, 1.010, 0.545, 0.158, 0.0]
    - [-0.050, 0.970, 0.510, 0.178, -0.05]
    - [0.170, 0.970, 0.490, 0.175, -0.05]
    - [0.370, 0.995, 0.500, 0.148, -0.1]
    - [0.520, 0.960, 0.540, 0.130, -0.05]
    - [0.650, 0.900, 0.630, 0.105, 0.0]
  neck:
    start: [0.46, 0.79]
    end: [0.85, 0.96]
    sections:
      - [-0.15, 0.180, -0.170, 0.115, 0.0]
      - [0.20, 0.160, -0.185, 0.118, 0.0]
      - [0.55, 0.125, -0.140, 0.104, 0.0]
      - [0.90, 0.112, -0.118, 0.098, 0.0]
      - [1.16, 0.080, -0.090, 0.080, 0.0]
  head:
    poll: [0.86, 1.085]
    length: 0.31
    pitch_deg: -17
    sections:
      - [-0.15, -0.120, -0.580, 0.240, 0.0]
      - [0.08, 0.005, -0.700, 0.335, -0.08]
      - [0.32, 0.045, -0.720, 0.370, -0.08]
      - [0.52, 0.025, -0.680, 0.335, 0.0]
      - [0.66, -0.040, -0.640, 0.255, 0.0]
      - [0.78, -0.150, -0.640, 0.185, -0.15]
      - [0.98, -0.270, -0.590, 0.135, -0.1]
    masses:
      - {at: [0.74, 0.0, -0.235], radii: [0.25, 0.088, 0.105], blend: 0.06}  # bridge of the nose
      - {at: [0.955, 0.0, -0.285], radii: [0.06, 0.075, 0.055], blend: 0.03}  # nose
      - {at: [0.895, 0.088, -0.415], radii: [0.115, 0.1, 0.085], blend: 0.025}  # whisker pad
      - {at: [0.87, 0.0, -0.575], radii: [0.1, 0.1, 0.075], blend: 0.025}  # chin
      - {at: [0.61, 0.15, -0.085], radii: [0.07, 0.1, 0.045], blend: 0.06}  # brow
    grooves:
      - {line: [[0.62, -0.54], [0.82, -0.52], [1.02, -0.49]], width: 0.014, depth: 0.012}
    eye: [0.72, 0.17, -0.165]
    eye_size: 0.052
    iris: "#b88a34"
    nostril: [1.02, 0.042, -0.295]
    nostril_size: 0.018
    mouth: [[0.62, -0.54], [0.82, -0.52], [1.0, -0.495]]
    marks:
      - {line: [[0.15, -0.225], [0.22, -0.215]], width: 0.035, colour: "#e8e0cc", opacity: 0.6, soft: 0.03, from_x: 0.6}  # under the eye
      - {line: [[0.05, -0.44], [0.12, -0.44]], width: 0.11, colour: "#e8e0cc", opacity: 0.75, soft: 0.07, from_x: 0.86}  # lip
      - {line: [[0.125, -0.18], [0.1, -0.235]], width: 0.022, colour: "#1c1612", opacity: 0.8, soft: 0.015}  # corner of the eye
      - {line: [[0, -0.272], [0.062, -0.268], [0, -0.335], [0, -0.29]], width: 0.04, colour: "#442a26", from_x: 0.92}  # nose
      - {line: [[0, -0.33], [0, -0.45], [0.06, -0.495]], width: 0.016, colour: "#161110", from_x: 0.88}  # cleft of the lip
  front_leg:
    sections:
      - [0.000, 0.525, 0.385, 0.052, 0.092]
      - [0.030, 0.535, 0.375, 0.063, 0.092]
      - [0.065, 0.505, 0.375, 0.056, 0.092]
      - [0.105, 0.465, 0.372, 0.046, 0.092]
      - [0.175, 0.452, 0.352, 0.046, 0.094]
      - [0.260, 0.452, 0.348, 0.047, 0.098]
      - [0.400, 0.462, 0.318, 0.058, 0.108]
      - [0.520, 0.478, 0.282, 0.066, 0.116]
      - [0.640, 0.555, 0.280, 0.072, 0.115]
      - [0.750, 0.600, 0.290, 0.070, 0.106]
      - [0.880, 0.530, 0.290, 0.058, 0.084]
      - [0.990, 0.470, 0.300, 0.040, 0.045]
    joints: [[0.39, 0.93], [0.53, 0.74], [0.36, 0.52], [0.402, 0.19], [0.418, 0.085], [0.445, 0.042]]
  back_leg:
    sections:
      - [0.000, -0.610, -0.742, 0.048, 0.100]
      - [0.030, -0.600, -0.752, 0.057, 0.100]
      - [0.065, -0.632, -0.755, 0.051, 0.100]
      - [0.110, -0.678, -0.762, 0.040, 0.100]
      - [0.220, -0.708, -0.790, 0.037, 0.098]
      - [0.300, -0.700, -0.828, 0.040, 0.098]
      - [0.370, -0.640, -0.792, 0.042, 0.103]
      - [0.470, -0.520, -0.755, 0.058, 0.112]
      - [0.580, -0.425, -0.750, 0.075, 0.116]
      - [0.700, -0.410, -0.775, 0.085, 0.106]
      - [0.840, -0.430, -0.795, 0.085, 0.090]
      - [1.010, -0.480, -0.730, 0.060, 0.055]
    joints: [[-0.65, 0.87], [-0.49, 0.58], [-0.765, 0.295], [-0.715, 0.09], [-0.685, 0.042]]
  withers_x: 0.38
  croup_x: -0.54
  hoof_height: 0.006
  feet: paws
  grooves:
    - {line: [[0.29, 0.92], [0.255, 0.74], [0.27, 0.56]], width: 0.022, depth: 0.007}
    - {line: [[0.48, 0.96], [0.57, 0.86], [0.61, 0.74]], width: 0.02, depth: 0.006}
    - {line: [[-0.37, 0.92], [-0.39, 0.76], [-0.41, 0.60]], width: 0.028, depth: 0.01}
    - {line: [[-0.71, 0.47], [-0.745, 0.38], [-0.785, 0.32]], width: 0.012, depth: 0.008}
  ears: {at: [0.2, 0.255, -0.13], length: 0.29, width: 0.3, pointing: [0, 0.65, 1], opening: [1, 0.35, 0], roundness: 0.8}
  tail:
    path: [[-0.71, 0.965, 0.040], [-0.83, 0.91, 0.038], [-0.97, 0.68, 0.035], [-1.12, 0.42, 0.035], [-1.32, 0.29, 0.037], [-1.52, 0.35, 0.033]]
proportions: {head: 1.14, muzzle: 0.9, neck_length: 0.88, neck_thickness: 1.06, leg_length: 0.95}

bodies:
  - {name: female, share: 3, height: 0.62}
  - {name: male, share: 2, height: 0.73, proportions: {width: 1.1, neck_thickness: 1.12, leg_thickness: 1.1, head: 1.04}}
  - {name: cub, share: 0.8, height: 0.36, coats: [spotted], proportions: {length: 0.8, head: 1.3, muzzle: 0.85, ears: 1.15, leg_thickness: 1.15, neck_length: 0.8, tail: 0.75}}

coats:
  - name: tawny
    share: 2
    layers:
      - {where: all, colour: ["#8e6844", "#ae8e66"]}
  - name: grey
    layers:
      - {where: all, colour: ["#7e6c58", "#a48e70"]}
  - name: spotted
    share: 0
    layers:
      - {where: all, colour: ["#947450", "#b0946c"]}
      - {where: spots, colour: "#3c2c20", reach: 0.33, soft: 0.25, ragged: 0.05, opacity: 0.8}
markings:
  - {where: top, colour: "#644428", reach: 0.05, soft: 0.4, opacity: [0.2, 0.6]}
  - {where: belly, colour: "#d8ccb4", reach: 0.22, soft: 0.3}
  - {where: eye_rings, colour: "#d8ccb4", reach: 0.1, soft: 0.06, opacity: 0.5}
  - {where: nose, colour: "#30261e", reach: 0.25, soft: 0.08, opacity: 0.5}
  - {where: chin, colour: "#e2dccc", reach: 0.32, soft: 0.2}
  - {where: ears, colour: "#382e26", reach: -0.4, soft: 0.4}
  - {where: inner_ears, colour: "#d0c4b0", reach: 0.75, soft: 0.3}
  - {where: tail, colour: "#221c18", reach: 0.1, soft: 0.1}
  - {where: hooves, colour: "#2a2422", soft: 0.006}
fur: {grain: 0.07, mottle: 0.09, dirt: [0, 0.2], roughness: 0.85}

gaits:
  walk: {stride: 1.05, seconds: 1.5, duty: 0.63, footfalls: [0.2, 0.7, 0, 0.5], lift: 0.07, fold_deg: 55, crouch: 0.045, bounce: 0.003, neck_deg: -18, tail_deg: 0}
  trot: {stride: 1.65, seconds: 0.85, duty: 0.42, footfalls: [0.5, 0, 0, 0.5], lift: 0.13, fold_deg: 78, crouch: 0.06, bounce: 0.012, neck_deg: -12, tail_deg: 12}
  gallop: {stride: 3.1, seconds: 0.66, duty: 0.21, footfalls: [0.56, 0.44, 0, 0.09], lift: 0.25, fold_deg: 95, crouch: 0.065, bounce: 0.025, rock_deg: 6, neck_deg: -8, tail_deg: 40}
