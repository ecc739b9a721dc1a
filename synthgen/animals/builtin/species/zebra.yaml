# The plains zebra: a stocky horse with an upright mane and a tufted tail.
like: horse
species: zebra
outline:
  trunk:
    - [-0.535, 0.900, 0.690, 0.115, 0.0]
    - [-0.420, 0.960, 0.655, 0.142, 0.0]
    - [-0.290, 0.990, 0.625, 0.158, 0.03]
    - [-0.170, 0.982, 0.580, 0.168, -0.06]
    - [-0.030, 0.960, 0.540, 0.180, -0.1]
    - [0.100, 0.958, 0.535, 0.170, -0.15]
    - [0.230, 0.975, 0.545, 0.136, -0.3]
    - [0.360, 0.960, 0.565, 0.116, -0.3]
    - [0.490, 0.870, 0.660, 0.100, -0.1]
  neck:
    sections:
      - [-0.15, 0.170, -0.120, 0.090, -0.3]
      - [0.10, 0.172, -0.140, 0.094, -0.3]
      - [0.30, 0.152, -0.128, 0.082, -0.2]
      - [0.55, 0.138, -0.106, 0.067, -0.12]
      - [0.80, 0.112, -0.090, 0.056, -0.05]
      - [1.00, 0.074, -0.085, 0.053, 0.0]
      - [1.14, 0.045, -0.060, 0.046, 0.0]
  head:
    sections:
      - [-0.07, -0.020, -0.310, 0.130, 0.1]
      - [0.08, 0.020, -0.410, 0.155, 0.15]
      - [0.26, 0.042, -0.480, 0.166, 0.22]
      - [0.42, 0.034, -0.465, 0.152, 0.14]
      - [0.58, 0.020, -0.390, 0.122, 0.05]
      - [0.75, 0.006, -0.315, 0.104, 0.0]
      - [0.88, -0.012, -0.290, 0.102, -0.05]
      - [1.01, -0.050, -0.250, 0.098, -0.05]
    masses:
      - {at: [0.33, 0.100, -0.295], radii: [0.19, 0.062, 0.18], blend: 0.02}  # cheek
      - {at: [0.28, 0.150, -0.055], radii: [0.07, 0.050, 0.040], blend: 0.04}  # brow
      - {at: [0.325, 0.160, -0.105], radii: [0.05, 0.038, 0.040], blend: 0.015}  # eyeball
      - {at: [0.895, 0.066, -0.075], radii: [0.07, 0.048, 0.058], blend: 0.025}  # rim of the nostril
      - {at: [0.925, 0.094, -0.068], radii: [0.042, 0.030, 0.026], blend: 0.015, hollow: true}
      - {at: [0.860, 0.000, -0.275], radii: [0.075, 0.065, 0.050], blend: 0.025}  # chin
  ears: {length: 0.37, width: 0.19, roundness: 0.7, pointing: [0.15, 0.32, 1]}
  tail:
    path: [[-0.44, 0.925, 0.020], [-0.525, 0.89, 0.020], [-0.568, 0.78, 0.016], [-0.578, 0.64, 0.021], [-0.578, 0.50, 0.027], [-0.575, 0.33, 0.007]]
    hair_from: 0.42
  mane: {length: 0.085, hanging: false, forelock: 0}
gaits:
  walk: {neck_deg: -18}
  trot: {neck_deg: 0}
  gallop: {neck_deg: -8}
proportions: {leg_length: 0.9, length: 1.1, belly: 1.07, width: 1.07, neck_length: 0.88, neck_thickness: 1.1, leg_thickness: 1.08, head: 1.03, muzzle: 0.92}

bodies:
  - {name: mare, share: 4, height: 1.3}
  - {name: stallion, share: 2.5, height: 1.36, proportions: {neck_thickness: 1.1, belly: 0.96, width: 1.03, leg_thickness: 1.05, head: 1.03}}
  - {name: pregnant_mare, share: 1.5, height: 1.28, proportions: {belly: 1.12, width: 1.03, neck_thickness: 0.95, mane: 0.85}}
  - name: foal
    share: 1.2
    height: 0.92
    coats: [foal, plain]
    proportions: {leg_length: 1.25, length: 0.82, belly: 0.88, width: 0.88, neck_length: 0.92, neck_thickness: 0.84, muzzle: 0.8, ears: 1.12, tail: 0.75, mane: 1.15}

stripes:
  guides:
    - {number: -11.5, line: [[0.76, 1.25], [0.755, 1.13], [0.78, 1.02]]}
    - {number: -7.7, line: [[0.53, 1.17], [0.60, 1.03], [0.66, 0.93]]}
    - {number: -4.2, line: [[0.33, 1.06], [0.43, 0.90], [0.53, 0.78]]}
    - {number: -2.3, line: [[0.245, 1.02], [0.32, 0.83], [0.43, 0.64]]}
    - {number: 0, line: [[0.14, 1.0], [0.20, 0.78], [0.20, 0.54]]}
    - {number: 2, line: [[-0.02, 0.97], [0.06, 0.78], [0.07, 0.52]]}
    - {number: 3.5, line: [[-0.22, 1.0], [-0.06, 0.85], [0.0, 0.69], [0.0, 0.52]]}
    - {number: 5, line: [[-0.47, 0.945], [-0.24, 0.875], [-0.10, 0.735], [-0.07, 0.55]]}
    - {number: 6, line: [[-0.54, 0.855], [-0.32, 0.81], [-0.17, 0.715], [-0.125, 0.58]]}
    - {number: 7, line: [[-0.55, 0.765], [-0.37, 0.74], [-0.23, 0.675], [-0.18, 0.59]]}
    - {number: 8, line: [[-0.55, 0.685], [-0.39, 0.665], [-0.25, 0.60]]}
    - {number: 10, line: [[-0.50, 0.585], [-0.29, 0.535]]}
    - {number: 14, line: [[-0.51, 0.45], [-0.36, 0.43]]}
    - {number: 20, line: [[-0.53, 0.28], [-0.43, 0.28]]}
    - {number: 31, line: [[-0.52, 0.0], [-0.40, 0.0]]}
  density: [0.92, 1.22]
  leg_rings: 27
  cheek: 12
  forehead: 4.5
  forking: 0.5
  belly_fade: [0.2, 1.5]
  leg_fade: [0.1, 1.15]
coats:
  - name: plain
    share: 3
    layers:
      - {where: all, colour: ["#d2c8b4", "#e6e2da"]}
      - {where: top, colour: "#c2a274", reach: 0.3, soft: 0.8, opacity: [0, 0.5]}
      - {where: stripes, colour: ["#161517", "#2c221c"], reach: [0.05, 0.38], soft: 0.1, ragged: 0.05}
  - name: shadow_striped
    share: 2
    layers:
      - {where: all, colour: ["#cdbb9c", "#e2dacb"]}
      - {where: top, colour: "#bc9a6a", reach: 0.35, soft: 0.8, opacity: [0.1, 0.6]}
      - {where: shadow_stripes, colour: "#6e5238", reach: -0.85, soft: 0.3, ragged: 0.04, opacity: [0.4, 0.9]}
      - {where: stripes, colour: ["#181617", "#382820"], reach: [-0.12, 0.18], soft: 0.1, ragged: 0.05}
  - name: foal
    share: 0
    layers:
      - {where: all, colour: ["#d2c2a6", "#e2dacb"]}
      - {where: stripes, colour: ["#3a271c", "#6a4228"], reach: [-0.1, 0.2], soft: 0.25, ragged: 0.1}
markings:
  - {where: spine, colour: "#1c1817", reach: 0.007, soft: 0.004}
  - {where: muzzle, colour: ["#3a281e", "#6a452c"], reach: [0.25, 0.32], soft: 0.14, opacity: [0.6, 1]}
  - {where: muzzle, colour: ["#1a1819", "#302b2a"], reach: [0.19, 0.23], soft: 0.06, ragged: 0.006}
  - {where: mane_tips, colour: ["#1a1514", "#462a1a"], reach: [0.15, 0.4], soft: 0.25, ragged: 0.04}
  - {where: inner_ears, colour: "#b4aa9c", reach: 0.6, soft: 0.2}
  - {where: ear_tips, colour: "#1c1817", reach: 0.3, soft: 0.06}
  - {where: ear_tips, colour: "#ddd8ce", reach: 0.11, soft: 0.05}
  - {where: tail, colour: ["#171413", "#33261e"], reach: [0.35, 0.55], soft: 0.15, ragged: 0.03}
  - {where: hooves, colour: ["#211f1e", "#403a35"], reach: 0.006, soft: 0.008}
fur: {grain: 0.04, mottle: 0.07, dirt: [0.02, 0.45], roughness: 0.7}
