# What `parts` can add to any body plan. Each is laid over the plan, and its markings paint what the plan's leave out.
curved_horns:
  outline:
    horns:
      - [[0.06, 0.07, -0.06, 0.07], [0.0, 0.09, 0.2, 0.062], [-0.2, 0.15, 0.46, 0.05], [-0.5, 0.27, 0.56, 0.032], [-0.78, 0.42, 0.46, 0.003]]
  markings: &horn [{where: horns, colour: ["#2a2420", "#5a4c3e"], reach: 1}]
straight_horns:
  outline:
    horns:
      - [[0.08, 0.07, -0.06, 0.05], [-0.25, 0.12, 0.5, 0.04], [-0.62, 0.2, 1.1, 0.028], [-1.05, 0.3, 1.7, 0.003]]
  markings: *horn
lyre_horns:
  outline:
    horns:
      - [[0.14, 0.07, -0.06, 0.07], [0.12, 0.11, 0.22, 0.06], [-0.03, 0.26, 0.5, 0.055], [-0.28, 0.48, 0.66, 0.05],
         [-0.54, 0.62, 0.82, 0.043], [-0.66, 0.6, 1.12, 0.034], [-0.62, 0.52, 1.48, 0.022], [-0.52, 0.48, 1.82, 0.003]]
  markings: *horn
ossicones:
  outline:
    horns:
      - [[0.07, 0.075, -0.06, 0.07], [0.02, 0.085, 0.08, 0.046], [-0.03, 0.095, 0.19, 0.037], [-0.05, 0.1, 0.24, 0.042],
         [-0.062, 0.102, 0.27, 0.048], [-0.072, 0.104, 0.295, 0.04], [-0.078, 0.105, 0.308, 0.025], [-0.08, 0.105, 0.313, 0.002]]
  markings: *horn
nose_horns:
  outline:
    nose_horns:
      - [[0.83, 0, -0.1, 0.135], [0.86, 0, 0.06, 0.098], [0.9, 0, 0.25, 0.058], [0.88, 0, 0.48, 0.034], [0.79, 0, 0.7, 0.003]]
      - [[0.59, 0, -0.12, 0.115], [0.595, 0, 0.03, 0.08], [0.595, 0, 0.14, 0.04], [0.58, 0, 0.27, 0.003]]
  markings: *horn
tusks:
  outline:
    tusks:
      - [[0.8, 0.07, -0.22, 0.02], [0.8, 0.13, -0.17, 0.018], [0.78, 0.155, -0.1, 0.013], [0.73, 0.155, -0.04, 0.002]]
  markings: [{where: tusks, colour: "#e0d6bc", reach: 1}]
pointed_ears:
  outline:
    ears: {roundness: 0, width: 0.22}
round_ears:
  outline:
    ears: {roundness: 1}
hump:
  outline:
    humps: [{at: 0.9, height: 0.11, length: 0.28}]
two_humps:
  outline:
    humps: [{at: 0.08, height: 0.2, length: 0.24}, {at: 0.8, height: 0.2, length: 0.24}]
lion_mane:
  outline:
    ruff: {length: 0.21}
  markings: [{where: ruff, colour: ["#6a4624", "#b08448"], reach: 1}]
beard:
  outline:
    tufts: [{part: head, edge: bottom, along: [0.55, 0.85], length: 0.13}]
bushy_tail:
  outline:
    tail: {bush: 0.06, hair_from: 1}
tail_tuft:
  outline:
    tail: {bush: 0, hair_from: 0.6}
wool:
  outline:
    pelt: {kind: wool, depth: 0.045}
shaggy_hair:
  outline:
    pelt: {kind: shaggy, depth: 0.03}
skin_folds:
  outline:
    folds: 0.01
