# The dromedary.
plan: camel
outline:
  humps: [{at: 0.47, height: 0.17, length: 0.35}]
bodies:
  - {name: cow, share: 4, height: 1.8}
  - {name: bull, kind: male, share: 2, height: 1.95}
  - {name: calf, kind: young, share: 1.2, height: 1.2}
coats:
  - name: sand
    share: 4
    layers:
      - {where: all, colour: ["#94704c", "#c0a47c"]}
      - &back {where: top, colour: "#6a4828", reach: 0.08, soft: 0.3, ragged: 0.04, opacity: [0.1, 0.6]}
      - &belly {where: belly, colour: "#d4c4a4", reach: 0.2, soft: 0.4, opacity: [0.2, 0.7]}
  - name: cream
    layers: [{where: all, colour: ["#c8b898", "#e0d8c4"]}]
  - name: brown
    layers: [{where: all, colour: ["#48342a", "#7c5838"]}, *back]
