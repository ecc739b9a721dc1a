# The wild boar, and its striped piglets.
plan: pig
parts: [tusks]
outline:
  pelt: {kind: shaggy, depth: 0.018}
  tufts:
    - {part: trunk, edge: top, along: [-0.3, 0.42], length: 0.05}
    - {part: neck, edge: top, along: [0.0, 1.1], length: 0.055}
bodies:
  - {name: sow, share: 3, height: 0.72, proportions: {tusks: 0}}
  - {name: tusker, kind: male, share: 2, height: 0.88}
  - {name: yearling, share: 2, height: 0.55, proportions: {tusks: 0, width: 0.88, belly: 0.92, leg_length: 1.08, muzzle: 0.92}}
  - {name: piglet, kind: young, share: 2, height: 0.27, coats: [striped]}
coats:
  - name: grizzled
    layers:
      - {where: all, colour: ["#2a2522", "#5c4a3a"]}
      - {where: grizzle, spacing: 0.006, colour: ["#6c6054", "#9c8c74"], reach: 0.4, soft: 0.4, opacity: [0.3, 0.7]}
      - {where: cheeks, colour: "#8c8274", reach: 0.14, soft: 0.2, opacity: [0.1, 0.6]}
      - {where: legs, colour: "#1c1918", reach: 0.36, soft: 0.25}
      - {where: ears, colour: "#24201d"}
      - {where: tufts, colour: "#24201d", opacity: 0.5}
  - name: striped
    share: 0
    layers:
      - {where: all, colour: ["#5c3e26", "#7c5634"]}
      - {where: streaks, spacing: 0.12, colour: "#c8a878", reach: 0.2, soft: 0.12, ragged: 0.03, parts: [body, neck]}
