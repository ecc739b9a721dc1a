# Grevy's zebra: taller than the plains zebra, with round ears, narrow stripes and a white belly.
like: zebra
outline:
  ears: {length: 0.38, width: 0.25, roundness: 1}
  mane: {length: 0.1}
proportions: {leg_length: 0.96, belly: 1.04, width: 1.03, neck_length: 0.92, head: 1.05, muzzle: 1.0}

bodies:
  - {name: mare, share: 4, height: 1.45}
  - {name: stallion, share: 2.5, height: 1.53, proportions: {neck_thickness: 1.1, belly: 0.96, width: 1.03, leg_thickness: 1.05}}
  - {name: pregnant_mare, share: 1.2, height: 1.43, proportions: {belly: 1.12, neck_thickness: 0.95}}
  - name: foal
    share: 1.2
    height: 1.0
    coats: [foal]
    proportions: {leg_length: 1.22, length: 0.82, neck_length: 0.92, belly: 0.86, width: 0.86, neck_thickness: 0.84, muzzle: 0.8, ears: 1.1, tail: 0.75, mane: 1.15}

stripes:
  guides:
    - {number: -18, line: [[0.76, 1.25], [0.755, 1.13], [0.78, 1.02]]}
    - {number: -13, line: [[0.53, 1.17], [0.60, 1.03], [0.66, 0.93]]}
    - {number: -8, line: [[0.33, 1.06], [0.43, 0.90], [0.53, 0.78]]}
    - {number: 0, line: [[0.15, 1.0], [0.19, 0.78], [0.20, 0.54]]}
    - {number: 7, line: [[-0.06, 0.97], [-0.02, 0.78], [-0.01, 0.52]]}
    - {number: 13, line: [[-0.24, 1.0], [-0.19, 0.82], [-0.18, 0.62]]}
    - {number: 18, line: [[-0.40, 0.97], [-0.31, 0.82], [-0.23, 0.66]]}
    - {number: 23, line: [[-0.54, 0.83], [-0.40, 0.72], [-0.25, 0.59]]}
    - {number: 28, line: [[-0.52, 0.62], [-0.31, 0.52]]}
    - {number: 34, line: [[-0.51, 0.43], [-0.37, 0.41]]}
    - {number: 40, line: [[-0.53, 0.27], [-0.43, 0.27]]}
    - {number: 51, line: [[-0.52, 0.0], [-0.40, 0.0]]}
  density: [0.92, 1.1]
  leg_rings: 31
  cheek: 16
  forehead: 6
  forking: 0.45
  belly_fade: [2.6, 3.4]
  leg_fade: [0, 0.3]
coats:
  - name: adult
    layers:
      - {where: all, colour: ["#d6cebe", "#e6e2da"]}
      - {where: stripes, colour: ["#181617", "#34261e"], reach: [0.05, 0.3], soft: 0.1, ragged: 0.05}
      - &pale_spine {where: spine, colour: "#ddd8cc", reach: 0.016, soft: 0.005}
  - name: foal
    share: 0
    layers:
      - {where: all, colour: ["#d2c2a6", "#e2dacb"]}
      - {where: stripes, colour: ["#4a3020", "#7a4a2a"], reach: [0, 0.2], soft: 0.25, ragged: 0.1}
      - *pale_spine
