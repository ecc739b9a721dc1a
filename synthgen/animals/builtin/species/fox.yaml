# The red fox.
plan: dog
outline:
  head: {iris: "#8a5418"}
  ears: {at: [0.12, 0.16, -0.1], width: 0.28, pointing: [0.12, 0.45, 1]}
  tail:
    path: [[-0.5, 0.915, 0.035], [-0.61, 0.87, 0.035], [-0.8, 0.72, 0.03], [-1.05, 0.55, 0.028], [-1.4, 0.44, 0.035]]
    bush: 0.085
  pelt: {kind: shaggy, depth: 0.018}
proportions: {leg_length: 0.88, leg_thickness: 0.82, neck_length: 0.85, head: 1.08}
measurements: {length: 0.68, tail: 0.39, ear: 0.075}
bodies:
  - {name: vixen, share: 3, height: 0.37}
  - {name: dog_fox, kind: male, share: 3, height: 0.41}
  - {name: cub, kind: young, height: 0.22}
coats:
  - name: red
    layers:
      - {where: all, colour: ["#884c26", "#b08050"]}
      - {where: grizzle, colour: "#b8a890", reach: 0.3, opacity: [0.1, 0.5], parts: [body, tail]}
      - {where: tail, colour: "#4a3828", reach: 0.8, soft: 0.6, opacity: [0.2, 0.6]}
      - {where: belly, colour: ["#7a7068", "#dcd4c4"], reach: 0.15, soft: 0.25}
      - {where: throat, colour: "#e4ded0", reach: 0.3, soft: 0.15}
      - {where: chin, colour: "#e4ded0", reach: 0.52, soft: 0.1}
      - {where: legs, colour: "#201a17", reach: [0.25, 0.42], soft: 0.2}
      - {where: ears, colour: "#201a17", reach: -0.25, soft: 0.2}
      - {where: tail, colour: "#e4ded0", chance: 0.8, reach: 0.13, soft: 0.06}
