# After editing this file, run `synthgen rig` on it to draw its contact sheet again.
format_version: 1
model: ../../../shared/assets/models/0ad/stag.glb
species: deer
height: 1.05  # metres from the ground to back_front, which is 1.045 in the model's units
facing: -y
up: +z
licence: CC-BY-SA-3.0
credit: Wildfire Games (0 A.D.)
coats:
  - ../../../shared/assets/models/0ad/coats/animal_deer_03.jpg

# Roles: idle, graze, walk, trot, gallop, lie, alert, other. An `other` clip is used only where a config names it.
clips:
  attack: other
  death: other
  graze: graze
  idle: idle
  idle_02: idle
  idle_03: idle
  run: gallop
  walk: walk
  walk_graze: walk
  # trot: {role: trot, from: horse}

# Positions at rest, in Blender's axes and the model's units. Left is the animal's left.
keypoints:
  left_back_paw: {near: [0.07, 0.561, 0.028]}
  left_back_knee: {near: [0.082, 0.57, 0.431]}
  left_back_thigh: {near: [0.092, 0.441, 0.637]}
  right_back_paw: {near: [-0.071, 0.561, 0.029]}
  right_back_knee: {near: [-0.082, 0.569, 0.431]}
  right_back_thigh: {near: [-0.092, 0.441, 0.637]}
  right_front_paw: {near: [-0.085, -0.313, 0.029]}
  right_front_knee: {near: [-0.085, -0.287, 0.33]}
  right_front_thigh: {near: [-0.101, -0.266, 0.647]}
  left_front_paw: {near: [0.085, -0.313, 0.029]}
  left_front_knee: {near: [0.085, -0.287, 0.33]}
  left_front_thigh: {near: [0.1, -0.264, 0.647]}
  tail_end: {near: [-0.001, 0.821, 0.994]}
  tail_base: {near: [0.0, 0.492, 0.998]}
  right_ear_tip: {near: [-0.156, -0.622, 1.476]}
  right_ear_base: {near: [-0.072, -0.649, 1.307]}
  left_ear_tip: {near: [0.157, -0.621, 1.478]}
  left_ear_base: {near: [0.072, -0.649, 1.306]}
  right_eye: {near: [-0.076, -0.73, 1.253]}
  left_eye: {near: [0.076, -0.73, 1.253]}
  nose: {near: [0.001, -0.911, 1.152]}
  neck_start: {near: [0.0, -0.382, 0.953]}
  neck_end: {near: [0.0, -0.604, 1.196]}
  skull: {near: [0.0, -0.66, 1.348]}
  body_middle: {near: [0.0, 0.058, 1.08]}
  back_end: {near: [0.0, 0.351, 1.072]}
  back_front: {near: [0.0, -0.236, 1.048]}

# The bones were read as these chains.
# left front leg: l_upperarm, l_forearm, l_hand
# right front leg: r_upperarm, r_forearm, r_hand
# left back leg: l_calf, l_foot, l_toe
# right back leg: r_calf, r_foot, r_toe
# neck: neck1
# head: head, l_ear, r_ear
# tail: tail1
