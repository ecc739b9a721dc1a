# Cats of every size: the cougar's body, with a face of its own.
like: cougar
plan: cat
outline:
  head:
    pitch_deg: -17
    sections:
      - [-0.15, -0.120, -0.580, 0.240, 0.0]
      - [0.08, 0.005, -0.700, 0.335, -0.08]
      - [0.32, 0.045, -0.720, 0.370, -0.08]
      - [0.52, 0.025, -0.680, 0.335, 0.0]
      - [0.66, -0.040, -0.640, 0.255, 0.0]
      - [0.78, -0.170, -0.620, 0.175, -0.15]
      - [0.98, -0.270, -0.590, 0.135, -0.1]
    masses:
      - {at: [0.74, 0.0, -0.235], radii: [0.25, 0.088, 0.105], blend: 0.06}  # bridge of the nose
      - {at: [0.955, 0.0, -0.285], radii: [0.06, 0.075, 0.055], blend: 0.03}  # nose
      - {at: [0.895, 0.088, -0.415], radii: [0.115, 0.1, 0.085], blend: 0.025}  # whisker pad
      - {at: [0.86, 0.0, -0.565], radii: [0.1, 0.095, 0.07], blend: 0.025}  # chin
      - {at: [0.62, 0.15, -0.075], radii: [0.085, 0.1, 0.05], blend: 0.05}  # brow
    grooves:
      - {line: [[0.62, -0.54], [0.82, -0.52], [1.02, -0.49]], width: 0.014, depth: 0.012}
    eye: [0.72, 0.17, -0.165]
    eye_size: 0.052
    iris: "#b88a34"
    nostril: [1.02, 0.042, -0.295]
    nostril_size: 0.018
    mouth: [[0.62, -0.54], [0.82, -0.52], [1.0, -0.495]]
    marks:
      - {line: [[0.13, -0.235], [0.22, -0.225]], width: 0.045, colour: "#e8e0cc", opacity: 0.75, soft: 0.03}  # under the eye
      - {line: [[0.05, -0.44], [0.12, -0.44]], width: 0.11, colour: "#e8e0cc", opacity: 0.75, soft: 0.07, from_x: 0.86}  # lip
      - {line: [[0.125, -0.18], [0.1, -0.235]], width: 0.022, colour: "#1c1612", opacity: 0.8, soft: 0.015}  # corner of the eye
      - {line: [[0, -0.272], [0.062, -0.268], [0, -0.335], [0, -0.29]], width: 0.04, colour: "#33221f", from_x: 0.92}  # nose
      - {line: [[0, -0.33], [0, -0.45], [0.06, -0.495]], width: 0.016, colour: "#161110", from_x: 0.88}  # cleft of the lip
  ears: {at: [0.2, 0.255, -0.1], length: 0.3, width: 0.3, pointing: [0, 0.55, 1], opening: [1, 0.35, 0], roundness: 0.9}
males: {width: 1.08, neck_thickness: 1.1, leg_thickness: 1.08, head: 1.05}
young: {ruff: 0, length: 0.8, head: 1.25, muzzle: 0.85, ears: 1.2, leg_thickness: 1.15, neck_length: 0.8, tail: 0.75}
bodies: [{name: adult, height: 0.65}]
colours: {all: "#8a8078"}
markings:
  - {where: chin, colour: "#e2dccc", reach: 0.28, soft: 0.15}
  - {where: inner_ears, colour: "#d0c4b0", reach: 0.7, soft: 0.3}
  - {where: hooves, colour: "#2a2422", soft: 0.006}
