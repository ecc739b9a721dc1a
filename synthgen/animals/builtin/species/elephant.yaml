# The African savanna elephant.
plan: elephant
bodies:
  - {name: cow, share: 4, height: 2.55, proportions: {tusks: 0.85}}
  - {name: bull, kind: male, share: 2, height: 3.2, ears: {pointing: [-0.4, 1, 0.08], opening: [1, 0.4, 0.1]}}
  - {name: juvenile, share: 2, height: 1.85, proportions: {tusks: 0.55, length: 0.96, width: 0.95}, ears: {pointing: [-1, 0.42, 0], opening: [0.42, 1, 0.2]}}
  - {name: calf, kind: young, share: 2, height: 1.1}
coats:
  - name: grey
    share: 3
    layers:
      - {where: all, colour: ["#524c48", "#948678"]}
      - &mud {where: patches, colour: ["#5a4838", "#a89888"], reach: -0.4, soft: 1.2, ragged: 0.2, opacity: [0.2, 0.7]}
      - &wrinkles {where: wrinkles, spacing: 0.02, colour: "#2e2924", reach: 0.07, soft: 0.1, opacity: [0.35, 0.6]}
  - name: dusted
    layers: [{where: all, colour: ["#6a5440", "#a47c60"]}, *mud, *wrinkles]
