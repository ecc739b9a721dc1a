# Horses, asses and zebras.
like: horse
plan: horse
males: {neck_thickness: 1.14, width: 1.05, leg_thickness: 1.08}
young: {leg_length: 1.28, length: 0.85, belly: 0.9, width: 0.88, neck_length: 0.85, neck_thickness: 0.9, head: 1.05, muzzle: 0.82, ears: 1.15, tail: 0.55, mane: 0.35}
bodies: [{name: adult, height: 1.4}]
colours: {all: "#8a8078"}
markings:
  - {where: muzzle, colour: ["#221d1c", "#453c3a"], reach: 0.2, soft: 0.18}
  - {where: inner_ears, colour: "#3a2e28", reach: 0.45, soft: 0.4, opacity: 0.7}
  - {where: hooves, colour: ["#2c2825", "#7a6c58"], soft: 0.006}
