# A riding horse. docs/species.md explains every key.
species: horse
outline:
  trunk:  # x, top, bottom, half-width, top-heaviness
    - [-0.535, 0.900, 0.690, 0.110, 0.0]
    - [-0.420, 0.950, 0.660, 0.135, 0.0]
    - [-0.290, 0.978, 0.640, 0.150, 0.05]
    - [-0.170, 0.965, 0.595, 0.160, -0.08]
    - [-0.030, 0.946, 0.545, 0.182, -0.12]
    - [0.100, 0.954, 0.535, 0.170, -0.2]
    - [0.230, 0.995, 0.542, 0.128, -0.42]
    - [0.360, 0.970, 0.560, 0.112, -0.35]
    - [0.495, 0.870, 0.650, 0.100, -0.1]
  neck:
    start: [0.33, 0.80]
    end: [0.775, 1.135]
    sections:  # share of the way, top, bottom, half-width, top-heaviness
      - [-0.15, 0.200, -0.130, 0.090, -0.3]
      - [0.10, 0.198, -0.150, 0.094, -0.35]
      - [0.30, 0.172, -0.122, 0.080, -0.25]
      - [0.55, 0.150, -0.092, 0.064, -0.15]
      - [0.80, 0.116, -0.074, 0.053, -0.05]
      - [1.00, 0.075, -0.075, 0.051, 0.0]
      - [1.14, 0.045, -0.060, 0.046, 0.0]
  head:
    poll: [0.815, 1.222]
    length: 0.41
    pitch_deg: -46
    sections:
      - [-0.07, -0.020, -0.300, 0.120, 0.1]
      - [0.08, 0.012, -0.390, 0.145, 0.15]
      - [0.26, 0.030, -0.455, 0.150, 0.24]
      - [0.42, 0.020, -0.435, 0.134, 0.18]
      - [0.58, 0.008, -0.360, 0.112, 0.08]
      - [0.75, -0.002, -0.298, 0.097, 0.0]
      - [0.88, -0.015, -0.275, 0.094, -0.05]
      - [1.01, -0.050, -0.245, 0.094, -0.05]
    masses:
      - {at: [0.33, 0.085, -0.285], radii: [0.19, 0.062, 0.175], blend: 0.02}  # cheek
      - {at: [0.28, 0.130, -0.060], radii: [0.07, 0.050, 0.040], blend: 0.04}  # brow
      - {at: [0.325, 0.140, -0.105], radii: [0.05, 0.038, 0.040], blend: 0.015}  # eyeball
      - {at: [0.895, 0.062, -0.075], radii: [0.07, 0.048, 0.058], blend: 0.025}  # rim of the nostril
      - {at: [0.925, 0.088, -0.068], radii: [0.042, 0.030, 0.026], blend: 0.015, hollow: true}
      - {at: [0.860, 0.000, -0.262], radii: [0.075, 0.065, 0.050], blend: 0.025}  # chin
    grooves:
      - {line: [[0.36, -0.17], [0.50, -0.19], [0.55, -0.28], [0.50, -0.41]], width: 0.02, depth: 0.011}
      - {line: [[0.42, -0.09], [0.60, -0.10], [0.80, -0.11]], width: 0.028, depth: 0.008}
      - {line: [[0.14, -0.05], [0.22, -0.04]], width: 0.025, depth: 0.014}
      - {line: [[0.78, -0.195], [0.90, -0.205], [1.02, -0.215]], width: 0.012, depth: 0.008}
    eye: [0.33, 0.18, -0.105]
    eye_size: 0.044
    nostril: [0.925, 0.07, -0.07]
    nostril_size: 0.048
    mouth: [[0.77, -0.195], [0.90, -0.205], [1.04, -0.215]]
  front_leg:
    sections:  # height, front, back, half-width, distance from the midline
      - [0.000, 0.400, 0.305, 0.040, 0.072]
      - [0.052, 0.372, 0.300, 0.032, 0.072]
      - [0.076, 0.353, 0.302, 0.023, 0.072]
      - [0.110, 0.344, 0.281, 0.028, 0.072]
      - [0.155, 0.337, 0.292, 0.019, 0.072]
      - [0.230, 0.338, 0.292, 0.019, 0.074]
      - [0.265, 0.347, 0.286, 0.029, 0.075]
      - [0.298, 0.352, 0.282, 0.032, 0.076]
      - [0.345, 0.346, 0.286, 0.026, 0.078]
      - [0.430, 0.360, 0.270, 0.034, 0.083]
      - [0.510, 0.376, 0.252, 0.045, 0.088]
      - [0.575, 0.388, 0.222, 0.050, 0.092]
      - [0.645, 0.450, 0.200, 0.058, 0.092]
      - [0.725, 0.488, 0.195, 0.060, 0.087]
      - [0.830, 0.425, 0.190, 0.050, 0.070]
      - [0.960, 0.320, 0.200, 0.030, 0.030]
    joints: [[0.28, 0.90], [0.43, 0.72], [0.29, 0.575], [0.317, 0.282], [0.314, 0.108], [0.338, 0.048]]
  back_leg:
    sections:
      - [0.000, -0.398, -0.492, 0.038, 0.080]
      - [0.052, -0.427, -0.497, 0.031, 0.080]
      - [0.078, -0.445, -0.497, 0.024, 0.080]
      - [0.114, -0.454, -0.520, 0.029, 0.080]
      - [0.165, -0.461, -0.511, 0.020, 0.080]
      - [0.275, -0.456, -0.513, 0.022, 0.079]
      - [0.335, -0.433, -0.521, 0.033, 0.079]
      - [0.378, -0.420, -0.534, 0.030, 0.081]
      - [0.415, -0.402, -0.506, 0.027, 0.085]
      - [0.475, -0.348, -0.484, 0.039, 0.092]
      - [0.545, -0.280, -0.474, 0.053, 0.099]
      - [0.615, -0.215, -0.492, 0.069, 0.099]
      - [0.700, -0.195, -0.528, 0.087, 0.094]
      - [0.800, -0.180, -0.540, 0.092, 0.086]
      - [0.890, -0.160, -0.490, 0.082, 0.070]
      - [0.975, -0.190, -0.420, 0.060, 0.045]
    joints: [[-0.375, 0.81], [-0.27, 0.60], [-0.475, 0.35], [-0.486, 0.112], [-0.462, 0.048]]
  withers_x: 0.25
  croup_x: -0.30
  hoof_height: 0.048
  masses:
    - {at: [0.425, 0.046, 0.665], radii: [0.055, 0.046, 0.075], blend: 0.02}  # breast
    - {at: [0.275, 0.112, 0.680], radii: [0.085, 0.045, 0.085], blend: 0.02}  # triceps
    - {at: [-0.215, 0.105, 0.875], radii: [0.06, 0.035, 0.045], blend: 0.04}  # point of the hip
  grooves:
    - {line: [[0.20, 0.88], [0.175, 0.74], [0.205, 0.60]], width: 0.018, depth: 0.005}  # behind the shoulder
    - {line: [[0.31, 0.97], [0.42, 0.87], [0.485, 0.77]], width: 0.016, depth: 0.006}  # before the shoulder
    - {line: [[0.31, 0.82], [0.37, 0.70], [0.36, 0.61]], width: 0.012, depth: 0.005}
    - {line: [[0.24, 0.585], [0.32, 0.595], [0.40, 0.60]], width: 0.010, depth: 0.005}
    - {line: [[0.50, 0.82], [0.62, 0.945], [0.75, 1.06]], width: 0.011, depth: 0.006}  # jugular groove
    - {line: [[-0.13, 0.87], [-0.16, 0.75], [-0.20, 0.63]], width: 0.024, depth: 0.009}  # flank
    - {line: [[-0.43, 0.88], [-0.465, 0.74], [-0.43, 0.58]], width: 0.010, depth: 0.005}  # hamstrings
    - {line: [[-0.32, 0.80], [-0.32, 0.68], [-0.35, 0.56]], width: 0.018, depth: 0.005}
    - {line: [[-0.45, 0.50], [-0.47, 0.43], [-0.495, 0.375]], width: 0.010, depth: 0.008}  # above the hock
    - {line: [[0.305, 0.52], [0.308, 0.43], [0.31, 0.34]], width: 0.007, depth: 0.003}
    - {line: [[0.308, 0.25], [0.307, 0.13]], width: 0.005, depth: 0.004}  # tendons
    - {line: [[-0.493, 0.30], [-0.494, 0.14]], width: 0.005, depth: 0.004}
    - {line: [[-0.05, 0.80], [-0.09, 0.70], [-0.08, 0.60]], width: 0.012, depth: 0.002}  # last rib
    - {line: [[0.17, 0.61], [0.02, 0.61], [-0.14, 0.66]], width: 0.014, depth: 0.003}
    - {line: [[0.44, 0.98], [0.58, 1.07], [0.70, 1.14]], width: 0.018, depth: 0.004}  # under the crest
    - {line: [[0.27, 0.93], [0.35, 0.84], [0.43, 0.75]], width: 0.016, depth: -0.004}  # ridge of the shoulder blade
    - {line: [[-0.27, 0.86], [-0.25, 0.75], [-0.25, 0.64]], width: 0.02, depth: -0.004}
  ears: {at: [0.04, 0.095, -0.035], length: 0.28, width: 0.125, pointing: [0.3, 0.25, 1], opening: [1, 0.7, 0], roundness: 0.1}
  tail:
    path: [[-0.43, 0.925, 0.022], [-0.52, 0.895, 0.028], [-0.578, 0.78, 0.040], [-0.598, 0.58, 0.050], [-0.595, 0.42, 0.038], [-0.59, 0.29, 0.012]]
    hair_from: 0.08
  mane: {length: 0.14, hanging: true, forelock: 0.33}
proportions: {neck_length: 0.96, neck_thickness: 1.08, leg_thickness: 1.03}

bodies:
  - {name: mare, share: 3, height: 1.55, proportions: {belly: 1.04}}
  - {name: stallion, share: 2, height: 1.62, mane_side: right, proportions: {neck_thickness: 1.14, width: 1.05, mane: 1.4, leg_thickness: 1.08, tail: 1.1}}
  - {name: racer, share: 2, height: 1.66, mane_side: right, proportions: {leg_length: 1.07, belly: 0.94, width: 0.96, neck_length: 1.06, neck_thickness: 0.94, mane: 0.5, tail: 0.92}}
  - {name: pony, share: 1.5, height: 1.32, proportions: {leg_length: 0.84, belly: 1.1, width: 1.12, neck_length: 0.86, neck_thickness: 1.14, leg_thickness: 1.2, ears: 0.85, mane: 1.5}}
  - {name: foal, share: 0.7, height: 1.1, proportions: {leg_length: 1.28, length: 0.85, belly: 0.9, width: 0.88, neck_length: 0.85, neck_thickness: 0.9, head: 1.05, muzzle: 0.82, ears: 1.15, tail: 0.55, mane: 0.35}}

coats:
  - name: bay
    share: 3
    layers:
      - {where: all, colour: ["#4a2818", "#8e4c24"]}
      - {where: top, colour: "#2e1a12", reach: 0.1, soft: 0.7, opacity: [0, 0.6]}
      - {where: belly, colour: "#a06a3a", reach: 0.15, soft: 0.4, opacity: [0, 0.4]}
      - {where: legs, colour: "#171312", reach: [0.3, 0.45], soft: 0.16, ragged: 0.015}
      - {where: ear_tips, colour: "#171312", reach: 0.2, soft: 0.3}
      - {where: mane, colour: ["#141110", "#261a14"]}
      - {where: tail, colour: ["#141110", "#261a14"], reach: 0.92, soft: 0.06}
  - name: chestnut
    share: 2.2
    layers:
      - {where: all, colour: ["#66341c", "#a2643a"]}
      - {where: belly, colour: "#c09060", reach: 0.15, soft: 0.5, opacity: [0, 0.5]}
      - {where: mane, colour: ["#4a2412", "#a87040"]}
      - {where: tail, colour: ["#4a2412", "#98602f"], reach: 0.9, soft: 0.1}
  - name: black
    share: 2
    layers:
      - {where: all, colour: ["#19181a", "#33261f"]}
      - {where: mane, colour: "#151314"}
      - {where: tail, colour: "#151314", reach: 0.9, soft: 0.1}
  - name: white
    share: 1.3
    layers:
      - {where: all, colour: ["#c4c0b8", "#e6e2da"]}
      - {where: legs, colour: "#77726c", reach: 0.35, soft: 0.35, ragged: 0.04, opacity: [0, 0.6]}
      - {where: tail, colour: ["#b8aa90", "#e0dcd0"], reach: 0.7, soft: 0.5}
  - name: dapple_grey
    share: 0.8
    layers:
      - {where: all, colour: ["#5a595c", "#9a9896"]}
      - {where: dapples, colour: "#d0cecb", reach: 0.5, soft: 0.45, ragged: 0.08, opacity: [0.4, 0.8]}
      - {where: head, colour: "#c8c6c2", soft: 1, opacity: [0.2, 0.9]}
      - {where: legs, colour: "#333234", reach: 0.4, soft: 0.3, ragged: 0.04, opacity: [0.4, 0.9]}
      - {where: mane, colour: ["#2a292a", "#c8c4bc"]}
      - {where: tail, colour: ["#2a292a", "#c8c4bc"], reach: 0.9, soft: 0.1}
  - name: palomino
    share: 0.7
    layers:
      - {where: all, colour: ["#b07c40", "#d0a868"]}
      - {where: mane, colour: ["#d8c8a4", "#eae2d0"]}
      - {where: tail, colour: ["#d8c8a4", "#eae2d0"], reach: 0.92, soft: 0.06}
  - name: dun
    share: 0.6
    layers:
      - {where: all, colour: ["#8c7354", "#c4a068"]}
      - {where: spine, colour: "#33241a", reach: 0.012}
      - {where: legs, colour: "#201915", reach: [0.3, 0.42], soft: 0.2, ragged: 0.02}
      - {where: mane, colour: "#1c1613"}
      - {where: tail, colour: "#1c1613", reach: 0.92, soft: 0.06}
  - name: pinto
    share: 0.9
    layers:
      - {where: all, colour: ["#1e1816", "#8a4822"]}
      - {where: mane, colour: "#1c1613"}
      - {where: tail, colour: "#1c1613", reach: 0.92, soft: 0.06}
      - {where: patches, colour: "#e2ddd2", reach: [-0.5, 0.5], soft: 0.06, ragged: 0.1}
      - {where: legs, colour: "#e2ddd2", reach: [0.25, 0.45], ragged: 0.03}
markings:
  - {where: muzzle, colour: ["#221d1c", "#453c3a"], reach: [0.14, 0.24], soft: 0.18, opacity: [0.7, 1]}
  - {where: blaze, colour: "#e4dfd6", chance: 0.3, reach: [0.02, 0.07], ragged: 0.007}
  - {where: star, colour: "#e4dfd6", chance: 0.3, reach: [0.03, 0.07], ragged: 0.008}
  - {where: socks, colour: "#ddd6c8", chance: 0.45, reach: [0.13, 0.3], ragged: 0.008}
  - {where: inner_ears, colour: "#3a2e28", reach: 0.45, soft: 0.4, opacity: 0.7}
  - {where: halter, colour: ["#141212", "#5a3822"], chance: 0.25, reach: [0.014, 0.022], soft: 0.006}
  - {where: hooves, colour: ["#2c2825", "#7a6c58"], soft: 0.006, ragged: 0.001}
fur: {grain: 0.04, mottle: 0.16, dirt: [0, 0.4], roughness: 0.55}

gaits:
  walk: {stride: 0.92, seconds: 1.15, duty: 0.62, footfalls: [0.25, 0.75, 0, 0.5], lift: 0.06, fold_deg: 52, crouch: 0.028, bounce: 0.004, neck_deg: -10, tail_deg: 6}
  trot: {stride: 1.45, seconds: 0.73, duty: 0.4, footfalls: [0.5, 0, 0, 0.5], lift: 0.15, fold_deg: 82, crouch: 0.04, bounce: 0.012, neck_deg: 9, tail_deg: 28}
  gallop: {stride: 2.4, seconds: 0.6, duty: 0.26, footfalls: [0.33, 0.5, 0, 0.16], lift: 0.23, fold_deg: 100, crouch: 0.05, bounce: 0.02, rock_deg: 5, neck_deg: 3, tail_deg: 52}
