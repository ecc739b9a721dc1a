# The lion. Only males have a mane.
plan: cat
parts: [lion_mane]
outline:
  head: {eye_size: 0.044, iris: "#a07830"}
  tail:
    path: [[-0.71, 0.965, 0.034], [-0.82, 0.91, 0.027], [-0.93, 0.68, 0.021], [-1.03, 0.44, 0.018], [-1.17, 0.32, 0.017], [-1.28, 0.33, 0.028], [-1.36, 0.37, 0.012]]
    hair_from: 0.86
proportions: {belly: 1.08, leg_length: 1.02, leg_thickness: 1.08, neck_thickness: 1.15, head: 1.2, muzzle: 1.05}
measurements: {length: 1.7, tail: 0.88, weight_kg: 150}
bodies:
  - {name: lioness, share: 4, height: 0.93, proportions: {ruff: 0}}
  - {name: male, kind: male, share: 3, height: 1.06}
  - {name: young_male, kind: male, height: 0.98, proportions: {ruff: 0.5, width: 0.92}}
  - {name: cub, kind: young, share: 1.5, height: 0.42, coats: [spotted]}
coats:
  - name: tawny
    layers:
      - &tawny {where: all, colour: ["#9a7a50", "#bca074"]}
      - &back {where: top, colour: "#7c5a34", reach: 0.1, soft: 0.5, opacity: [0.1, 0.5]}
      - &belly {where: belly, colour: "#dcccac", reach: 0.22, soft: 0.35}
  - name: spotted
    share: 0
    layers: [*tawny, *back, *belly, {where: spots, spacing: 0.07, colour: "#7c5a34", reach: 0.27, soft: 0.2, opacity: 0.45}]
markings:
  - {where: chin, colour: "#e2dccc", reach: 0.26, soft: 0.15}
  - {where: ears, colour: "#44362a", reach: -0.3, soft: 0.4, opacity: 0.7}
  - {where: inner_ears, colour: "#b09c78", reach: 0.85, soft: 0.3}
  - {where: ruff, colour: ["#7c5830", "#b08c58"], reach: 1}
  - {where: ruff, colour: ["#221a14", "#5a3c20"], reach: [-0.55, -0.25], soft: 0.5, ragged: 0.08, opacity: [0.6, 1]}
  - {where: tail, colour: "#221c18", reach: 0.12, soft: 0.03}
  - {where: hooves, colour: "#2a2422", soft: 0.006}
