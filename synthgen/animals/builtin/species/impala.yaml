# The impala. Only rams have horns.
plan: ruminant
parts: [lyre_horns]
outline:
  tail:
    path: [[-0.44, 0.965, 0.018], [-0.51, 0.94, 0.018], [-0.545, 0.84, 0.02], [-0.55, 0.68, 0.008]]
proportions: {length: 0.98, leg_length: 1.02, leg_thickness: 0.95, head: 1, muzzle: 0.92, neck_thickness: 0.95}
measurements: {length: 1.25, tail: 0.32, ear: 0.15, weight_kg: 45}
bodies:
  - {name: ewe, share: 5, height: 0.83, proportions: {horns: 0}}
  - {name: ram, kind: male, share: 2, height: 0.9}
  - {name: lamb, kind: young, share: 1.5, height: 0.55}
colours:
  all: ["#b08858", "#c4a070"]
  top: {colour: "#9c6c40", reach: 0.3, soft: 0.5, opacity: 0.8}
  saddle: {colour: ["#845430", "#9c6638"], reach: 0.52, soft: 0.16, ragged: 0}
  belly: {colour: "#e8e2d4", reach: 0.17, soft: 0.08}
  rump: {colour: "#e0d8c8", reach: 0.09}
  chin: "#e8e2d4"
  eye_rings: {colour: "#e0d8c4", reach: 0.08, opacity: 0.7}
  nose: {reach: 0.06}
  ear_tips: "#1a1614"
  tail: {colour: "#2a221c", reach: 0.7, opacity: 0.6}
