# Deer, antelopes and goats. For the build of an ox, write `like: cattle` as well.
like: deer
plan: ruminant
outline: {horns: []}
males: {neck_thickness: 1.22, width: 1.06, leg_thickness: 1.06}
young: {horns: 0, tusks: 0, tufts: 0.3, leg_length: 1.14, length: 0.85, belly: 0.88, width: 0.92, neck_length: 0.85, muzzle: 0.75, head: 1.1, ears: 1.12}
bodies: [{name: adult, height: 1.0}]
colours: {all: "#8a8078"}
markings:
  - {where: nose, colour: "#181516", reach: 0.075, soft: 0.02}
  - {where: inner_ears, colour: "#d0c4b0", reach: 0.55, soft: 0.3}
  - {where: horns, colour: ["#2a2420", "#5a4c3e"], reach: 1}
  - {where: hooves, colour: "#201d1b", soft: 0.006}
