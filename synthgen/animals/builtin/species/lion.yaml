# The lion. Only males have a mane.
plan: cat
parts: [lion_mane]
outline:
  head: {eye_size: 0.044}
  tail:
    path: [[-0.71, 0.965, 0.034], [-0.82, 0.91, 0.027], [-0.93, 0.68, 0.021], [-1.03, 0.44, 0.018], [-1.17, 0.32, 0.017], [-1.28, 0.33, 0.034], [-1.36, 0.37, 0.012]]
    hair_from: 0.86
proportions: {length: 0.92, width: 1.06, belly: 1.04, leg_length: 0.98, leg_thickness: 1.08, neck_thickness: 1.15, head: 1.22, muzzle: 1.08}
bodies:
  - {name: lioness, share: 4, height: 0.98, proportions: {ruff: 0}}
  - {name: male, kind: male, share: 3, height: 1.15}
  - {name: young_male, kind: male, height: 1.05, proportions: {ruff: 0.5, width: 0.92}}
  - {name: cub, kind: young, share: 1.5, height: 0.42, coats: [spotted]}
coats:
  - name: tawny
    layers:
      - &tawny {where: all, colour: ["#a07c4c", "#c4a470"]}
      - &back {where: top, colour: "#7c5a34", reach: 0.1, soft: 0.5, opacity: [0.1, 0.5]}
      - &belly {where: belly, colour: "#dcccac", reach: 0.22, soft: 0.35}
  - name: spotted
    share: 0
    layers: [*tawny, *back, *belly, {where: spots, spacing: 0.07, colour: "#7c5a34", reach: 0.27, soft: 0.2, opacity: 0.45}]
markings:
  - {where: chin, colour: "#e2dccc", reach: 0.26, soft: 0.15}
  - {where: ears, colour: "#44362a", reach: -0.3, soft: 0.4, opacity: 0.7}
  - {where: inner_ears, colour: "#c8b490", reach: 0.85, soft: 0.3}
  - {where: ruff, colour: ["#94682e", "#c09858"], reach: 1}
  - {where: ruff, colour: ["#261c16", "#6a4624"], reach: -0.42, soft: 0.5, ragged: 0.08, opacity: [0.4, 1]}
  - {where: tail, colour: "#221c18", reach: 0.12, soft: 0.03}
  - {where: hooves, colour: "#2a2422", soft: 0.006}
