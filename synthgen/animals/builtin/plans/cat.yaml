# Cats of every size.
like: cougar
plan: cat
males: {width: 1.08, neck_thickness: 1.1, leg_thickness: 1.08, head: 1.05}
young: {ruff: 0, length: 0.87, head: 1.25, muzzle: 0.85, ears: 1.2, leg_thickness: 1.15, neck_length: 0.8, tail: 0.75}
bodies: [{name: adult, height: 0.65}]
colours: {all: "#8a8078"}
markings:
  - {where: chin, colour: "#e2dccc", reach: 0.28, soft: 0.15}
  - {where: inner_ears, colour: "#d0c4b0", reach: 0.7, soft: 0.3}
  - {where: hooves, colour: "#2a2422", soft: 0.006}
