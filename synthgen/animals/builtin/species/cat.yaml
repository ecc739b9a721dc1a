# The domestic cat.
plan: cat
outline:
  trunk:
    - [-0.800, 0.970, 0.700, 0.105, 0.0]
    - [-0.660, 1.050, 0.620, 0.140, 0.0]
    - [-0.480, 1.085, 0.530, 0.160, 0.0]
    - [-0.280, 1.080, 0.490, 0.178, -0.05]
    - [-0.050, 1.035, 0.480, 0.188, -0.05]
    - [0.170, 1.000, 0.480, 0.178, -0.05]
    - [0.370, 0.995, 0.500, 0.152, -0.1]
    - [0.520, 0.960, 0.540, 0.135, -0.05]
    - [0.650, 0.900, 0.630, 0.110, 0.0]
  tail: {bush: 0.01}
  head:
    eye: [0.72, 0.18, -0.185]
    eye_size: 0.07
    iris: "#84843c"
    marks:
      - {line: [[0, -0.28], [0.04, -0.278], [0, -0.325], [0, -0.29]], width: 0.036, colour: "#7c4c48", from_x: 0.92}  # nose
      - {line: [[0, -0.33], [0, -0.44], [0.06, -0.49]], width: 0.012, colour: "#2a1e1c", opacity: 0.7, from_x: 0.88}  # cleft of the lip
  ears: {at: [0.26, 0.21, -0.15], length: 0.48, width: 0.38, pointing: [0.1, 0.4, 1], roundness: 0}
proportions: {leg_length: 0.88, leg_thickness: 0.98, neck_length: 0.85, head: 1.25, muzzle: 0.7}
measurements: {length: 0.46, tail: 0.27}
bodies:
  - {name: queen, share: 3, height: 0.24}
  - name: tom
    kind: male
    share: 3
    height: 0.27
    tail: [[-0.71, 0.965, 0.04], [-0.82, 0.99, 0.038], [-0.95, 1.18, 0.036], [-0.98, 1.48, 0.035], [-0.97, 1.72, 0.033], [-1.08, 1.86, 0.028]]
  - {name: kitten, kind: young, height: 0.14}
coats:
  - name: tabby
    share: 3
    layers:
      - {where: all, colour: ["#6c645a", "#9c8668"]}
      - {where: grizzle, colour: "#3c3228", reach: 0.4, opacity: 0.6}
      - {where: bars, spacing: 0.075, colour: "#26201c", reach: [0.14, 0.22], soft: 0.2, ragged: 0.1, opacity: 0.85}
      - {where: spine, colour: "#26201c", reach: 0.025, soft: 0.03}
      - &bib {where: throat, colour: "#e2dccf", chance: 0.5, reach: 0.3, soft: 0.1, ragged: 0.04}
      - &socks {where: socks, colour: "#e2dccf", chance: 0.4, reach: [0.1, 0.3], ragged: 0.015}
  - name: ginger
    share: 1.2
    layers:
      - {where: all, colour: ["#b8884c", "#d0ac7c"]}
      - {where: bars, spacing: 0.09, colour: "#9c5420", reach: 0.2, soft: 0.2, ragged: 0.04, opacity: 0.8}
      - *bib
      - *socks
  - name: black
    share: 1.5
    layers: [{where: all, colour: ["#161516", "#262222"]}, *bib, *socks]
  - name: grey
    share: 0.6
    layers: [{where: all, colour: ["#58585c", "#8c8a8a"]}, *bib]
  - name: pied
    share: 1.5
    layers:
      - {where: all, colour: "#1a1818"}
      - {where: patches, colour: "#b87434", chance: 0.5, soft: 0.1, ragged: 0.2}
      - {where: patches, colour: "#e4e0d6", reach: [-0.2, 1], soft: 0.06, ragged: 0.1}
      - {where: legs, colour: "#e4e0d6", reach: [0.2, 0.5], ragged: 0.03}
markings:
  - {where: inner_ears, colour: "#b8988c", reach: 0.6, soft: 0.3}
  - {where: hooves, colour: "#4a3a38", soft: 0.006}
