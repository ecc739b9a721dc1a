# The domestic goat.
plan: ruminant
parts: [curved_horns, beard]
outline:
  neck: {end: [0.68, 1.12]}
  head: {poll: [0.71, 1.215], pitch_deg: -36, iris: "#9a7a34"}
  ears: {length: 0.44, width: 0.19, pointing: [0, 1, 0.2]}
  tail:
    path: [[-0.43, 0.97, 0.02], [-0.5, 0.985, 0.022], [-0.55, 1.03, 0.022], [-0.57, 1.085, 0.008]]
  pelt: {kind: shaggy, depth: 0.012}
proportions: {length: 1.04, leg_length: 0.82, leg_thickness: 1.35, width: 1.0, belly: 1.08, head: 1.15, muzzle: 0.88, neck_length: 0.85}
bodies:
  - {name: nanny, share: 4, height: 0.7, proportions: {horns: 0.55, tufts: 0.6}}
  - {name: lop_eared, share: 2, height: 0.74, proportions: {horns: 0, tufts: 0, ears: 1.3}, ears: {at: [0.05, 0.16, -0.13], pointing: [0.1, 0.45, -1], opening: [0.3, -1, 0]}}
  - {name: billy, kind: male, share: 1.5, height: 0.8, proportions: {horns: 1.05, tufts: 1.2}}
  - {name: kid, kind: young, share: 2, height: 0.42, proportions: {tufts: 0}}
coats:
  - name: white
    layers: [{where: all, colour: ["#ccc4b0", "#e6e2d8"]}]
  - name: black
    share: 0.7
    layers: [{where: all, colour: ["#191818", "#342a24"]}]
  - name: brown
    layers:
      - {where: all, colour: ["#5c3820", "#a07444"]}
      - {where: spine, colour: "#1c1816", reach: 0.025, soft: 0.02}
      - {where: legs, colour: "#1c1816", chance: 0.6, reach: 0.38, soft: 0.1}
      - {where: tufts, colour: "#2a221c"}
  - name: pied
    layers:
      - {where: all, colour: ["#191818", "#8a5430"]}
      - {where: patches, colour: "#e0dacc", reach: [-0.5, 0.6], soft: 0.06, ragged: 0.12}
markings:
  - {where: nose, colour: ["#302826", "#a88478"], reach: 0.055, soft: 0.03}
  - {where: horns, colour: ["#3c342c", "#9c8c70"], reach: 1}
  - {where: hooves, colour: "#2a2622", soft: 0.006}
