# The grey wolf.
plan: dog
outline:
  head: {iris: "#94742c"}
  ears: {length: 0.33, roundness: 0.15}
  tail: {bush: 0.042}
  pelt: {kind: shaggy, depth: 0.022}
proportions: {length: 1.04, neck_thickness: 1.1, neck_length: 0.92, leg_thickness: 1, head: 1.08, muzzle: 0.93}
bodies:
  - {name: female, share: 3, height: 0.72}
  - {name: male, kind: male, share: 3, height: 0.8}
  - {name: pup, kind: young, height: 0.36}
coats:
  - name: grey
    share: 6
    layers:
      - {where: all, colour: ["#7c7264", "#a89478"]}
      - {where: top, colour: "#443e38", reach: 0.3, soft: 0.5, ragged: 0.06, opacity: [0.5, 0.85]}
      - {where: grizzle, spacing: 0.006, colour: "#c8c0b0", reach: 0.33, soft: 0.3, opacity: 0.5, parts: [body, neck, tail]}
      - {where: belly, colour: "#d4cab4", reach: 0.25, soft: 0.3}
      - {where: legs, colour: ["#a88c64", "#c8b898"], reach: 0.45, soft: 0.25}
      - {where: chin, colour: "#e0d8c8", reach: 0.55, soft: 0.2}
      - {where: throat, colour: "#e0d8c8", reach: 0.25, soft: 0.25}
      - {where: tail, colour: "#221e1c", reach: 0.15, soft: 0.15}
  - name: black
    layers: [{where: all, colour: ["#1e1c1c", "#38322e"]}, {where: grizzle, colour: "#7c7870", reach: 0.25, opacity: 0.5}]
  - name: white
    layers: [{where: all, colour: ["#c4bca8", "#e2ded4"]}]
