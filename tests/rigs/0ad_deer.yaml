# After editing this file, run `synthgen rig` on it to draw its contact sheet again.
format_version: 1
model: ../../../shared/assets/models/0ad/deer.glb
species: deer
height: 0.9  # metres from the ground to back_front, which is 0.9005 in the model's units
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
  left_back_paw: {near: [0.061, 0.485, 0.024]}
  left_back_knee: {near: [0.07, 0.493, 0.372]}
  left_back_thigh: {near: [0.08, 0.381, 0.551]}
  right_back_paw: {near: [-0.061, 0.485, 0.024]}
  right_back_knee: {near: [-0.07, 0.491, 0.372]}
  right_back_thigh: {near: [-0.08, 0.381, 0.551]}
  right_front_paw: {near: [-0.073, -0.271, 0.024]}
  right_front_knee: {near: [-0.074, -0.248, 0.285]}
  right_front_thigh: {near: [-0.085, -0.228, 0.559]}
  left_front_paw: {near: [0.073, -0.271, 0.024]}
  left_front_knee: {near: [0.074, -0.248, 0.285]}
  left_front_thigh: {near: [0.086, -0.228, 0.559]}
  tail_end: {near: [0.0, 0.701, 0.858]}
  tail_base: {near: [0.0, 0.423, 0.863]}
  right_ear_tip: {near: [-0.134, -0.537, 1.275]}
  right_ear_base: {near: [-0.056, -0.563, 1.118]}
  left_ear_tip: {near: [0.134, -0.537, 1.275]}
  left_ear_base: {near: [0.056, -0.563, 1.118]}
  right_eye: {near: [-0.065, -0.631, 1.079]}
  left_eye: {near: [0.065, -0.631, 1.079]}
  nose: {near: [0.0, -0.787, 0.994]}
  neck_start: {near: [0.0, -0.327, 0.815]}
  neck_end: {near: [0.0, -0.52, 1.032]}
  skull: {near: [0.0, -0.571, 1.151]}
  body_middle: {near: [0.0, 0.049, 0.93]}
  back_end: {near: [0.0, 0.304, 0.924]}
  back_front: {near: [0.0, -0.206, 0.903]}

# The bones were read as these chains.
# left front leg: l_upperarm, l_forearm, l_hand
# right front leg: r_upperarm, r_forearm, r_hand
# left back leg: l_calf, l_foot, l_toe
# right back leg: r_calf, r_foot, r_toe
# neck: neck1, neck
# head: head, l_ear, r_ear
# tail: tail1
