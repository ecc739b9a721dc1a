# The brown bear, with its shoulder hump. The black coat stands for the black bears.
plan: bear
parts: [shaggy_hair]
outline:
  humps: [{at: 0.97, height: 0.04, length: 0.38}]
bodies:
  - {name: sow, share: 3, height: 0.92}
  - {name: boar, kind: male, share: 2, height: 1.15}
  - {name: cub, kind: young, share: 1.5, height: 0.45}
coats:
  - name: brown
    share: 3
    layers:
      - {where: all, colour: ["#3c2a1e", "#7c5a38"]}
      - {where: top, colour: "#a88c64", reach: 0.25, soft: 0.6, ragged: 0.1, opacity: [0, 0.6]}
      - {where: legs, colour: "#281e18", reach: 0.42, soft: 0.4, opacity: [0.5, 0.9]}
      - {where: muzzle, colour: "#8c7050", reach: 0.4, soft: 0.2, opacity: [0.3, 0.8]}
  - name: black
    layers:
      - {where: all, colour: ["#171617", "#2a2320"]}
      - {where: muzzle, colour: "#8c7050", reach: 0.36, soft: 0.15}
