# The giraffe, in the reticulated coat and the ragged one of the Masai giraffe.
plan: giraffe
bodies:
  - {name: cow, share: 4, height: 2.75}
  - {name: bull, kind: male, share: 2, height: 3.25}
  - {name: calf, kind: young, share: 1.2, height: 1.6}
coats:
  - name: reticulated
    layers:
      - {where: all, colour: ["#683e22", "#8c5a34"]}
      - &centres {where: spots, spacing: 0.07, colour: "#4a2a16", reach: 0.25, soft: 0.5, opacity: [0, 0.6]}
      - {where: network, spacing: 0.07, colour: ["#dccba8", "#ece2cc"], reach: [0.05, 0.08], soft: 0.02, ragged: 0.012}
      - &belly {where: belly, colour: "#e2d6bc", reach: 0.12, soft: 0.3, opacity: 0.8}
      - &legs {where: legs, colour: ["#c4ac84", "#dccfb4"], reach: [0.22, 0.35], soft: 0.25}
  - name: masai
    layers:
      - {where: all, colour: ["#4a2c1a", "#8a5830"]}
      - *centres
      - {where: network, spacing: 0.07, colour: ["#c4a878", "#dcc8a0"], reach: [0.1, 0.14], soft: 0.03, ragged: 0.055}
      - *belly
      - *legs
