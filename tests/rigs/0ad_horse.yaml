# After editing this file, run `synthgen rig` on it to draw its contact sheet again.
format_version: 1
model: ../../../shared/assets/models/0ad/horse.glb
species: horse
height: 1.55  # metres from the ground to back_front, which is 1.544 in the model's units
facing: -y
up: +z
licence: CC-BY-SA-3.0
credit: Wildfire Games (0 A.D.)
coats:
  - ../../../shared/assets/models/0ad/coats/horse_bay_01.jpg
  - ../../../shared/assets/models/0ad/coats/horse_beige.jpg
  - ../../../shared/assets/models/0ad/coats/horse_black.jpg
  - ../../../shared/assets/models/0ad/coats/horse_cherrybay.jpg
  - ../../../shared/assets/models/0ad/coats/horse_cream_spotted_01.jpg
  - ../../../shared/assets/models/0ad/coats/horse_gray.jpg
  - ../../../shared/assets/models/0ad/coats/horse_palomino_01.jpg
  - ../../../shared/assets/models/0ad/coats/horse_skewbald.jpg
  - ../../../shared/assets/models/0ad/coats/horse_white.jpg

# Roles: idle, graze, walk, trot, gallop, lie, alert, other. An `other` clip is used only where a config names it.
clips:
  attack: other
  death: other
  gallop: gallop
  idle: idle
  idle_02: idle
  idle_03: idle
  idle_04: idle
  idle_05: idle
  idle_rest: idle
  pace: gallop
  rear: other
  trot: trot
  walk: walk

# Positions at rest, in Blender's axes and the model's units. Left is the animal's left.
keypoints:
  left_back_paw: {near: [0.131, 0.572, 0.036]}
  left_back_knee: {near: [0.147, 0.653, 0.576]}
  left_back_thigh: {near: [0.155, 0.464, 0.949]}
  right_back_paw: {near: [-0.132, 0.571, 0.036]}
  right_back_knee: {near: [-0.147, 0.652, 0.576]}
  right_back_thigh: {near: [-0.154, 0.465, 0.949]}
  right_front_paw: {near: [-0.134, -0.661, 0.037]}
  right_front_knee: {near: [-0.138, -0.596, 0.476]}
  right_front_thigh: {near: [-0.142, -0.636, 0.892]}
  left_front_paw: {near: [0.134, -0.662, 0.037]}
  left_front_knee: {near: [0.137, -0.597, 0.476]}
  left_front_thigh: {near: [0.141, -0.637, 0.892]}
  tail_end: {near: [-0.011, 1.086, 0.219]}
  tail_base: {near: [0.0, 0.702, 1.43]}
  right_ear_tip: {near: [-0.096, -1.173, 2.101]}
  right_ear_base: {near: [-0.069, -1.163, 1.992]}
  left_ear_tip: {near: [0.095, -1.173, 2.103]}
  left_ear_base: {near: [0.068, -1.163, 1.988]}
  right_eye: {near: [-0.101, -1.283, 1.896]}  # UNSURE: no eye stands out clearly in the mesh or the texture
  left_eye: {near: [0.1, -1.283, 1.896]}  # UNSURE: no eye stands out clearly in the mesh or the texture
  nose: {near: [0.0, -1.512, 1.596]}
  neck_start: {near: [0.0, -0.7, 1.402]}
  neck_end: {near: [0.0, -1.061, 1.78]}
  skull: {near: [0.0, -1.162, 1.985]}
  body_middle: {near: [0.0, -0.009, 1.511]}
  back_end: {near: [0.0, 0.464, 1.555]}
  back_front: {near: [0.0, -0.481, 1.544]}

# The bones were read as these chains.
# left front leg: l_shoulder, l_upperarm, l_arm, l_forearm, l_hand, l_hoof
# right front leg: r_shoulder, r_upperarm, r_arm, r_forearm, r_hand, r_hoof
# left back leg: l_femur, l_leg, l_shin, l_foot, l_hoof_back
# right back leg: r_femur, r_leg, r_shin, r_foot, r_hoof_back
# neck: neck1, neck, neck2
# head: head, r_ear, l_ear
# tail: tail2, tail3, tail4, tail5, tail6, tail7
