# The red fox.
plan: dog
outline:
  head: {iris: "#b0701c"}
  tail:
    path: [[-0.5, 0.915, 0.035], [-0.61, 0.87, 0.035], [-0.8, 0.72, 0.03], [-1.05, 0.55, 0.028], [-1.4, 0.44, 0.02]]
    bush: 0.085
    hair_from: 0
  pelt: {kind: shaggy, depth: 0.018}
proportions: {length: 1.14, leg_length: 0.88, leg_thickness: 0.88, neck_length: 0.85, head: 1.05, ears: 1.35}
bodies:
  - {name: vixen, share: 3, height: 0.37}
  - {name: dog_fox, kind: male, share: 3, height: 0.41}
  - {name: cub, kind: young, height: 0.22}
coats:
  - name: red
    layers:
      - {where: all, colour: ["#96501e", "#c08444"]}
      - {where: grizzle, colour: "#b8a890", reach: 0.3, opacity: [0.1, 0.5], parts: [body, tail]}
      - {where: tail, colour: "#4a3828", reach: 0.8, soft: 0.6, opacity: [0.2, 0.6]}
      - {where: belly, colour: ["#7a7068", "#dcd4c4"], reach: 0.15, soft: 0.25}
      - {where: throat, colour: "#e4ded0", reach: 0.3, soft: 0.15}
      - {where: chin, colour: "#e4ded0", reach: 0.52, soft: 0.1}
      - {where: legs, colour: "#201a17", reach: [0.25, 0.42], soft: 0.2}
      - {where: ears, colour: "#201a17", reach: -0.25, soft: 0.2}
      - {where: tail, colour: "#e4ded0", chance: 0.8, reach: 0.13, soft: 0.06}
