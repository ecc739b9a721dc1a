# Domestic cattle, beef and dairy.
species: cattle
outline:
  trunk:
    - [-0.630, 0.985, 0.700, 0.110, 0.1]
    - [-0.500, 1.005, 0.600, 0.150, 0.1]
    - [-0.340, 1.010, 0.520, 0.185, 0.05]
    - [-0.190, 0.992, 0.450, 0.225, -0.1]
    - [-0.020, 0.980, 0.420, 0.245, -0.12]
    - [0.150, 0.985, 0.430, 0.210, -0.15]
    - [0.300, 1.000, 0.440, 0.160, -0.25]
    - [0.440, 0.965, 0.425, 0.130, -0.1]
    - [0.585, 0.830, 0.470, 0.095, 0.1]
  neck:
    start: [0.38, 0.76]
    end: [0.79, 0.93]
    sections:
      - [-0.15, 0.230, -0.200, 0.110, 0.0]
      - [0.15, 0.205, -0.290, 0.105, 0.25]
      - [0.45, 0.150, -0.235, 0.082, 0.4]
      - [0.75, 0.118, -0.170, 0.070, 0.35]
      - [1.00, 0.090, -0.125, 0.068, 0.2]
      - [1.17, 0.050, -0.090, 0.058, 0.0]
  head:
    poll: [0.85, 1.035]
    length: 0.385
    pitch_deg: -47
    sections:
      - [-0.07, 0.010, -0.330, 0.185, 0.2]
      - [0.10, 0.030, -0.470, 0.190, 0.2]
      - [0.30, 0.030, -0.540, 0.205, 0.25]
      - [0.48, 0.010, -0.480, 0.175, 0.12]
      - [0.66, 0.000, -0.405, 0.142, 0.0]
      - [0.82, -0.005, -0.345, 0.138, -0.05]
      - [1.01, -0.020, -0.300, 0.150, 0.0]
    masses:
      - {at: [0.38, 0.110, -0.330], radii: [0.19, 0.070, 0.170], blend: 0.03}
      - {at: [0.32, 0.180, -0.070], radii: [0.08, 0.055, 0.050], blend: 0.04}
      - {at: [0.37, 0.185, -0.125], radii: [0.055, 0.042, 0.045], blend: 0.015}
      - {at: [0.965, 0.085, -0.085], radii: [0.04, 0.035, 0.030], blend: 0.015, hollow: true}
    grooves:
      - {line: [[0.76, -0.25], [0.90, -0.235], [1.02, -0.225]], width: 0.012, depth: 0.01}
      - {line: [[0.48, -0.12], [0.62, -0.13], [0.78, -0.13]], width: 0.035, depth: 0.008}
    eye: [0.37, 0.225, -0.125]
    eye_size: 0.048
    nostril: [0.955, 0.075, -0.085]
    nostril_size: 0.042
    mouth: [[0.75, -0.25], [0.90, -0.235], [1.04, -0.225]]
  front_leg:
    sections:
      - [0.000, 0.415, 0.315, 0.044, 0.100]
      - [0.045, 0.385, 0.310, 0.038, 0.100]
      - [0.068, 0.372, 0.310, 0.031, 0.100]
      - [0.098, 0.366, 0.296, 0.034, 0.100]
      - [0.145, 0.360, 0.308, 0.025, 0.099]
      - [0.205, 0.362, 0.308, 0.026, 0.098]
      - [0.258, 0.376, 0.298, 0.039, 0.098]
      - [0.315, 0.368, 0.296, 0.033, 0.101]
      - [0.410, 0.384, 0.268, 0.045, 0.110]
      - [0.500, 0.410, 0.232, 0.056, 0.118]
      - [0.590, 0.470, 0.220, 0.064, 0.116]
      - [0.690, 0.520, 0.220, 0.068, 0.108]
      - [0.820, 0.460, 0.220, 0.058, 0.088]
      - [0.980, 0.370, 0.240, 0.035, 0.040]
    joints: [[0.32, 0.89], [0.46, 0.68], [0.31, 0.51], [0.336, 0.256], [0.332, 0.098], [0.35, 0.043]]
  back_leg:
    sections:
      - [0.000, -0.452, -0.550, 0.042, 0.105]
      - [0.045, -0.482, -0.555, 0.037, 0.105]
      - [0.070, -0.495, -0.557, 0.030, 0.105]
      - [0.102, -0.503, -0.574, 0.033, 0.104]
      - [0.155, -0.514, -0.568, 0.025, 0.103]
      - [0.265, -0.518, -0.580, 0.027, 0.099]
      - [0.325, -0.497, -0.594, 0.037, 0.098]
      - [0.372, -0.480, -0.610, 0.032, 0.101]
      - [0.420, -0.445, -0.578, 0.035, 0.108]
      - [0.490, -0.370, -0.565, 0.050, 0.120]
      - [0.580, -0.295, -0.580, 0.068, 0.124]
      - [0.690, -0.275, -0.605, 0.082, 0.114]
      - [0.810, -0.270, -0.615, 0.084, 0.102]
      - [0.910, -0.260, -0.610, 0.078, 0.086]
      - [1.000, -0.270, -0.560, 0.060, 0.060]
    joints: [[-0.47, 0.85], [-0.345, 0.585], [-0.545, 0.338], [-0.538, 0.102], [-0.518, 0.043]]
  withers_x: 0.30
  croup_x: -0.37
  hoof_height: 0.045
  feet: cloven
  masses:
    - {at: [-0.315, 0.135, 0.93], radii: [0.07, 0.045, 0.045], blend: 0.05}  # hook bone
    - {at: [-0.595, 0.065, 0.915], radii: [0.04, 0.035, 0.035], blend: 0.04}  # pin bone
    - {at: [-0.345, 0.020, 0.510], radii: [0.11, 0.065, 0.075], blend: 0.03}  # udder
  grooves:
    - {line: [[0.23, 0.88], [0.195, 0.70], [0.215, 0.53]], width: 0.022, depth: 0.007}
    - {line: [[0.39, 0.95], [0.48, 0.83], [0.53, 0.70]], width: 0.018, depth: 0.008}
    - {line: [[-0.17, 0.92], [-0.22, 0.82], [-0.27, 0.60]], width: 0.035, depth: 0.014}
    - {line: [[-0.38, 0.90], [-0.46, 0.89], [-0.55, 0.87]], width: 0.03, depth: 0.008}
    - {line: [[-0.52, 0.82], [-0.54, 0.70], [-0.51, 0.56]], width: 0.012, depth: 0.005}
    - {line: [[-0.53, 0.49], [-0.545, 0.42], [-0.57, 0.37]], width: 0.011, depth: 0.008}
    - {line: [[0.56, 0.92], [0.60, 0.80], [0.60, 0.66]], width: 0.007, depth: 0.003}
    - {line: [[0.62, 0.94], [0.655, 0.84], [0.66, 0.72]], width: 0.007, depth: 0.003}
    - {line: [[0.68, 0.96], [0.71, 0.87], [0.715, 0.78]], width: 0.007, depth: 0.003}
  ears: {at: [0.10, 0.185, -0.15], length: 0.37, width: 0.21, pointing: [-0.15, 1, 0.12], opening: [1, 0.1, -0.15], roundness: 0.6}
  tail:
    path: [[-0.53, 0.985, 0.024], [-0.625, 0.965, 0.021], [-0.662, 0.84, 0.014], [-0.665, 0.60, 0.011], [-0.66, 0.43, 0.024], [-0.655, 0.29, 0.008]]
    hair_from: 0.65
  horns:
    - [[-0.02, 0.13, -0.06, 0.05], [-0.02, 0.30, -0.02, 0.043], [0.06, 0.42, 0.07, 0.028], [0.13, 0.42, 0.21, 0.003]]
proportions: {head: 1.08, muzzle: 0.95, leg_thickness: 1.08, neck_thickness: 1.08}

bodies:
  - {name: cow, share: 4, height: 1.35, proportions: {horns: 0, belly: 1.03}}
  - {name: horned_cow, share: 2, height: 1.4, proportions: {width: 0.93, leg_length: 1.08, neck_thickness: 0.92}}
  - {name: bull, share: 1, height: 1.5, proportions: {width: 1.14, belly: 0.96, neck_thickness: 1.35, leg_thickness: 1.2, leg_length: 0.94, head: 1.08, horns: 0.8, ears: 0.85}}
  - {name: heifer, share: 2, height: 1.2, proportions: {horns: 0, belly: 0.92, length: 0.95, width: 1.02}}
  - {name: calf, share: 1.5, height: 0.85, proportions: {horns: 0, leg_length: 1.3, length: 0.8, belly: 0.8, width: 0.85, neck_thickness: 0.85, muzzle: 0.78, head: 1.08, ears: 1.15, tail: 0.8}}

coats:
  - name: black
    share: 3
    layers:
      - {where: all, colour: ["#181718", "#30261f"]}
  - name: red
    share: 2
    layers:
      - {where: all, colour: ["#4e2a1c", "#8a5230"]}
      - {where: nose, colour: ["#2a2220", "#b08878"], reach: 0.11, soft: 0.03}
  - name: white_faced
    share: 1.2
    layers:
      - {where: all, colour: ["#2a1c17", "#84401f"]}
      - {where: head, colour: "#ddd6c8", soft: 0.2, ragged: 0.15}
      - {where: ears, colour: "#5a2e1a"}
      - {where: belly, colour: "#d8d0c0", reach: [0.1, 0.25], soft: 0.03, ragged: 0.04}
      - {where: socks, colour: "#d8d0c0", reach: [0.15, 0.3], ragged: 0.02}
      - {where: tail, colour: "#d8d0c0", reach: 0.33, soft: 0.05}
      - {where: nose, colour: "#c09888", reach: 0.11, soft: 0.03}
  - name: black_pied
    share: 1.5
    layers:
      - {where: all, colour: "#19181a"}
      - &white_patches {where: patches, colour: ["#d8d2c4", "#e6e2da"], reach: [-0.7, 0.6], soft: 0.05, ragged: 0.14}
      - {where: head, colour: "#19181a", chance: 0.8, soft: 0.2, ragged: 0.15}
      - {where: blaze, colour: "#e0dacc", chance: 0.7, reach: [0.04, 0.13], ragged: 0.015}
      - &white_legs {where: legs, colour: "#dcd6c8", reach: [0.25, 0.48], ragged: 0.04}
      - {where: tail, colour: "#dcd6c8", reach: 0.5, soft: 0.05}
  - name: red_pied
    share: 0.8
    layers:
      - {where: all, colour: ["#6a3219", "#a86a36"]}
      - *white_patches
      - *white_legs
  - name: fawn
    share: 1
    layers:
      - {where: all, colour: ["#77614c", "#bc8e56"]}
      - {where: front, colour: "#42342a", reach: -0.3, soft: 0.7, opacity: [0, 0.7]}
      - {where: muzzle, colour: "#d0c4b0", reach: 0.22, soft: 0.08}
      - {where: nose, colour: "#252020", reach: 0.11, soft: 0.03}
  - name: white
    share: 1
    layers:
      - {where: all, colour: ["#c8bca4", "#e4e0d6"]}
      - {where: nose, colour: ["#3a3230", "#c8a090"], reach: 0.11, soft: 0.03}
markings:
  - {where: horns, colour: ["#8a8070", "#cec4ac"], reach: 1}
  - {where: horns, colour: "#2a2522", reach: -0.8, soft: 0.35}
  - {where: hooves, colour: ["#262320", "#5c5244"], soft: 0.006}
fur: {grain: 0.05, mottle: 0.12, dirt: [0.03, 0.5], roughness: 0.65}

gaits:
  walk: {stride: 0.85, seconds: 1.35, duty: 0.66, footfalls: [0.27, 0.77, 0, 0.5], lift: 0.05, fold_deg: 48, crouch: 0.028, bounce: 0.003, neck_deg: -12, tail_deg: 2}
  trot: {stride: 1.25, seconds: 0.75, duty: 0.44, footfalls: [0.5, 0, 0, 0.5], lift: 0.1, fold_deg: 68, crouch: 0.038, bounce: 0.01, neck_deg: 0, tail_deg: 18}
  gallop: {stride: 1.9, seconds: 0.6, duty: 0.3, footfalls: [0.36, 0.52, 0, 0.15], lift: 0.16, fold_deg: 88, crouch: 0.048, bounce: 0.018, rock_deg: 5, neck_deg: -6, tail_deg: 55}
