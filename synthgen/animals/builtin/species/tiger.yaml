# The tiger: a heavier cat, with a broad head and narrow, forking stripes.
like: cougar
species: tiger
outline:
  ears: {length: 0.27, roundness: 1}
  head:
    masses:
      - {at: [0.74, 0.0, -0.235], radii: [0.25, 0.088, 0.105], blend: 0.06}  # bridge of the nose
      - {at: [0.955, 0.0, -0.285], radii: [0.06, 0.075, 0.055], blend: 0.03}  # nose
      - {at: [0.895, 0.088, -0.415], radii: [0.115, 0.1, 0.085], blend: 0.025}  # whisker pad
      - {at: [0.87, 0.0, -0.575], radii: [0.1, 0.1, 0.075], blend: 0.025}  # chin
      - {at: [0.61, 0.15, -0.085], radii: [0.07, 0.1, 0.045], blend: 0.06}  # brow
      - {at: [0.24, 0.29, -0.52], radii: [0.14, 0.15, 0.24], blend: 0.05}  # ruff
    eye_size: 0.045
proportions: {width: 1.14, belly: 1.06, leg_length: 0.92, leg_thickness: 1.14, neck_thickness: 1.18, head: 1.28, muzzle: 0.92, tail: 0.92}

bodies:
  - {name: female, share: 3, height: 0.86}
  - {name: male, share: 2, height: 1.0, proportions: {width: 1.07, neck_thickness: 1.08, leg_thickness: 1.06, head: 1.05}}
  - {name: cub, share: 0.8, height: 0.45, proportions: {length: 0.8, head: 1.2, muzzle: 0.82, ears: 1.25, leg_thickness: 1.1, neck_length: 0.8, tail: 0.75}}

stripes:
  guides:
    - {number: -9, line: [[0.80, 1.10], [0.84, 0.96], [0.87, 0.82]]}
    - {number: -4, line: [[0.44, 1.0], [0.52, 0.80], [0.56, 0.60]]}
    - {number: 0, line: [[0.17, 1.0], [0.20, 0.75], [0.17, 0.50]]}
    - {number: 5, line: [[-0.26, 1.02], [-0.20, 0.78], [-0.21, 0.52]]}
    - {number: 9, line: [[-0.62, 1.03], [-0.50, 0.84], [-0.41, 0.64]]}
    - {number: 12, line: [[-0.80, 0.78], [-0.62, 0.68], [-0.45, 0.54]]}
    - {number: 16, line: [[-0.80, 0.42], [-0.60, 0.39]]}
    - {number: 22, line: [[-0.78, 0.0], [-0.60, 0.0]]}
  leg_rings: 12
  cheek: 8
  forehead: 5
  forking: 0.85
  belly_fade: 0
  leg_fade: [0.2, 0.5]
coats:
  - name: orange
    layers:
      - {where: all, colour: ["#9e602e", "#be8a50"]}
      - {where: belly, colour: "#e2dccc", reach: [0.28, 0.38], soft: 0.25}
      - {where: eye_rings, colour: "#e2dccc", reach: 0.12, soft: 0.06}
      - {where: chin, colour: "#e2dccc", reach: 0.5, soft: 0.2}
      - {where: tail, colour: "#dcd0b8", reach: 0.3, soft: 0.6}
      - {where: stripes, colour: ["#171413", "#261c16"], reach: [-0.72, -0.55], soft: 0.12, ragged: 0.06}
markings:
  - {where: nose, colour: "#b07c48", reach: 0.26, soft: 0.08}
  - {where: chin, colour: "#e2dccc", reach: 0.32, soft: 0.15}
  - {where: ears, colour: "#1a1614", reach: -0.3, soft: 0.2}
  - {where: inner_ears, colour: "#d8ccb8", reach: 0.75, soft: 0.3}
  - {where: tail, colour: "#1a1614", reach: 0.06, soft: 0.02}
  - {where: hooves, colour: "#2a2422", soft: 0.006}
