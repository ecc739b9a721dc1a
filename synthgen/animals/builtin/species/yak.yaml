# The domestic yak: cattle with a hump, a low head, a skirt of long hair and a horse's tail.
like: cattle
outline:
  trunk:
    - [-0.630, 0.900, 0.620, 0.130, 0.0]
    - [-0.500, 0.965, 0.540, 0.185, 0.0]
    - [-0.340, 0.990, 0.470, 0.215, -0.05]
    - [-0.190, 0.975, 0.430, 0.240, -0.1]
    - [-0.020, 0.990, 0.410, 0.255, -0.12]
    - [0.150, 1.045, 0.410, 0.230, -0.2]
    - [0.300, 1.080, 0.410, 0.200, -0.2]
    - [0.440, 1.045, 0.410, 0.170, -0.2]
    - [0.620, 0.930, 0.450, 0.130, 0.0]
  neck: {end: [0.76, 0.82]}
  head: {poll: [0.83, 0.915], pitch_deg: -54}
  masses: []
  grooves:
    - {line: [[0.23, 0.88], [0.195, 0.70], [0.215, 0.53]], width: 0.03, depth: 0.005}
    - {line: [[-0.17, 0.92], [-0.22, 0.82], [-0.27, 0.60]], width: 0.035, depth: 0.007}
  ears: {length: 0.25, width: 0.14}
  tail:
    path: [[-0.52, 0.93, 0.028], [-0.625, 0.89, 0.034], [-0.675, 0.76, 0.050], [-0.69, 0.56, 0.066], [-0.685, 0.40, 0.052], [-0.68, 0.26, 0.015]]
    hair_from: 0.08
  skirt: 0.18
  horns:
    - [[-0.02, 0.13, -0.06, 0.055], [0.0, 0.36, -0.02, 0.048], [0.07, 0.52, 0.16, 0.036], [0.02, 0.48, 0.40, 0.02], [-0.10, 0.42, 0.50, 0.003]]
proportions: {leg_length: 0.84, leg_thickness: 1.2, neck_thickness: 1.25, width: 1.08, head: 1.12, muzzle: 0.92}

bodies:
  - {name: cow, share: 4, height: 1.12, proportions: {horns: 0.85}}
  - {name: bull, share: 1.5, height: 1.38, proportions: {width: 1.1, neck_thickness: 1.15, horns: 1.25, mane: 1.2}}
  - {name: yearling, share: 2, height: 0.95, proportions: {horns: 0.4, length: 0.9, belly: 0.94, mane: 0.7}}
  - {name: calf, share: 1.5, height: 0.68, proportions: {horns: 0, leg_length: 1.2, length: 0.82, belly: 0.85, width: 0.88, muzzle: 0.78, head: 1.08, tail: 0.6, mane: 0.35}}

coats:
  - name: black
    share: 7
    layers:
      - {where: all, colour: ["#171617", "#2c2420"]}
      - {where: top, colour: "#4a382c", reach: 0.2, soft: 0.6, opacity: [0, 0.5]}
      - {where: spine, colour: "#9a9084", chance: 0.15, reach: [0.02, 0.05], soft: 0.05, ragged: 0.01}
      - {where: star, colour: "#d8d2c4", chance: 0.2, reach: [0.1, 0.3], soft: 0.03, ragged: 0.02}
      - {where: tail, colour: "#d0c8b8", chance: 0.12, reach: 0.9, soft: 0.2}
  - name: brown
    share: 1.5
    layers:
      - {where: all, colour: ["#3a2a20", "#6a5440"]}
      - {where: belly, colour: "#1c1816", reach: 0.4, soft: 0.5}
  - name: pied
    share: 1
    layers:
      - {where: all, colour: "#1b191a"}
      - {where: patches, colour: "#dcd6c8", reach: [-0.9, 0.4], soft: 0.15, ragged: 0.15}
      - {where: tail, colour: "#d0c8b8", reach: 0.9, soft: 0.2}
  - name: white
    share: 0.8
    layers:
      - {where: all, colour: ["#c8bea8", "#e6e2d8"]}
      - {where: head, colour: "#221e1c", chance: 0.5, soft: 0.4, ragged: 0.15}
markings:
  - {where: muzzle, colour: "#9a948a", chance: 0.6, reach: 0.17, soft: 0.1}
  - {where: nose, colour: "#252020", reach: 0.1, soft: 0.03}
  - {where: horns, colour: ["#2c2826", "#8a8070"], reach: 1}
  - {where: hooves, colour: "#262320", soft: 0.006}
fur: {grain: 0.13, mottle: 0.16, dirt: [0.02, 0.3], roughness: 0.85}
