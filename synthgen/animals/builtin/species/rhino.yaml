# The white rhino, and the smaller, shorter-headed black rhino.
plan: rhino
parts: [nose_horns, skin_folds]
bodies:
  - {name: cow, share: 3, height: 1.65, proportions: {horns: 1.05}}
  - {name: bull, kind: male, share: 2, height: 1.8, proportions: {horns: 0.85}}
  - {name: black_rhino, share: 1.5, height: 1.55, proportions: {head: 0.92, muzzle: 0.8, length: 0.92, leg_length: 1.12, neck_thickness: 0.88, belly: 0.95}}
  - {name: calf, kind: young, share: 1.5, height: 0.85}
coats:
  - name: grey
    share: 3
    layers:
      - {where: all, colour: ["#605c5a", "#a89e92"]}
      - &mud {where: patches, colour: ["#4c4238", "#a89880"], reach: -0.5, soft: 1, ragged: 0.2, opacity: [0.1, 0.6]}
      - &wrinkles {where: wrinkles, spacing: 0.025, colour: "#38322c", reach: 0.05, soft: 0.1, opacity: [0.1, 0.3]}
  - name: dusted
    layers: [{where: all, colour: ["#74604a", "#b0906c"]}, *mud, *wrinkles]
