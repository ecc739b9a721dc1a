# The African buffalo: an ox with a low head, hanging ears, and horns that meet in a boss.
like: cattle
plan: ruminant
species: buffalo
outline:
  trunk:
    - [-0.630, 0.900, 0.620, 0.125, 0.0]
    - [-0.500, 0.965, 0.560, 0.170, 0.0]
    - [-0.340, 0.985, 0.500, 0.200, 0.0]
    - [-0.190, 0.970, 0.430, 0.238, -0.08]
    - [-0.020, 0.965, 0.400, 0.255, -0.1]
    - [0.150, 1.000, 0.405, 0.228, -0.15]
    - [0.300, 1.025, 0.410, 0.190, -0.2]
    - [0.440, 1.000, 0.410, 0.160, -0.1]
    - [0.600, 0.880, 0.460, 0.120, 0.0]
  neck:
    end: [0.75, 0.84]
    sections:
      - [-0.15, 0.250, -0.280, 0.150, 0.0]
      - [0.15, 0.235, -0.330, 0.150, 0.1]
      - [0.45, 0.185, -0.290, 0.130, 0.2]
      - [0.75, 0.140, -0.225, 0.108, 0.2]
      - [1.00, 0.110, -0.170, 0.095, 0.1]
      - [1.17, 0.070, -0.120, 0.075, 0.0]
  head:
    poll: [0.82, 0.955]
    pitch_deg: -42
    sections:
      - [-0.07, 0.010, -0.380, 0.210, 0.1]
      - [0.10, 0.030, -0.520, 0.220, 0.1]
      - [0.30, 0.030, -0.580, 0.225, 0.2]
      - [0.48, 0.015, -0.530, 0.195, 0.1]
      - [0.66, 0.010, -0.455, 0.162, 0.0]
      - [0.82, 0.005, -0.390, 0.160, -0.05]
      - [1.01, -0.010, -0.340, 0.172, 0.0]
    eye_size: 0.04
  masses: []
  ears: {at: [0.17, 0.17, -0.27], length: 0.44, width: 0.26, pointing: [-0.1, 1, -0.42], opening: [1, 0.1, -0.3], roundness: 0.45}
  horns:
    - [[0.04, 0.0, -0.1, 0.06], [0.04, 0.09, -0.02, 0.14], [0.02, 0.24, -0.05, 0.125], [0.0, 0.42, -0.19, 0.095], [-0.02, 0.62, -0.26, 0.076],
       [-0.04, 0.8, -0.16, 0.06], [-0.07, 0.86, 0.03, 0.043], [-0.11, 0.8, 0.2, 0.025], [-0.15, 0.7, 0.3, 0.003]]
  tail:
    path: [[-0.52, 0.93, 0.024], [-0.62, 0.9, 0.021], [-0.66, 0.78, 0.014], [-0.665, 0.58, 0.011], [-0.66, 0.43, 0.024], [-0.655, 0.3, 0.008]]
proportions: {length: 0.93, width: 1.06, leg_length: 0.95, leg_thickness: 1.2, neck_thickness: 1, head: 1.1, muzzle: 0.88}
bodies:
  - {name: cow, share: 3, height: 1.4, proportions: {horns: 0.85}}
  - {name: bull, kind: male, share: 3, height: 1.55, proportions: {horns: 1, width: 1.08, neck_thickness: 1.06, leg_thickness: 1.08}}
  - {name: yearling, height: 1.15, proportions: {horns: 0.55, length: 0.92, belly: 0.92, neck_thickness: 0.9}}
  - {name: calf, kind: young, height: 0.82, coats: [brown], proportions: {horns: 0, leg_length: 1.3, length: 0.8, belly: 0.82, width: 0.85, neck_thickness: 0.8, muzzle: 0.8, tail: 0.8}}
coats:
  - name: black
    share: 4
    layers:
      - {where: all, colour: ["#222021", "#4c4542"]}
      - &mud {where: patches, colour: ["#4a4038", "#8a7c6c"], reach: -0.5, soft: 1.2, ragged: 0.35, opacity: [0.1, 0.6]}
  - name: brown
    layers: [{where: all, colour: ["#34261e", "#604630"]}, *mud]
markings:
  - {where: nose, colour: "#1a1819", reach: 0.12, soft: 0.03}
  - {where: tail, colour: "#171515", reach: 0.35, soft: 0.1}
  - {where: horns, colour: ["#48443e", "#8c8272"], reach: 1}
  - {where: horns, colour: "#24211f", reach: -0.65, soft: 0.5}
  - {where: hooves, colour: "#262320", soft: 0.006}
fur: {grain: 0.12, mottle: 0.18, dirt: [0.03, 0.45], roughness: 0.65}
