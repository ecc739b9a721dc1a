# After editing this file, run `synthgen rig` on it to draw its contact sheet again.
format_version: 1
model: ../../../shared/assets/models/0ad/tiger.glb
species: tiger
height: 0.92  # metres from the ground to back_front, which is 0.908 in the model's units
facing: -y
up: +z
licence: CC-BY-SA-3.0
credit: Wildfire Games (0 A.D.)

# Roles: idle, graze, walk, trot, gallop, lie, alert, other. An `other` clip is used only where a config names it.
clips:
  attack: other
  attack_02: other
  death: other
  idle: idle
  idle_02: idle
  idle_03: idle
  idle_04: idle
  run: gallop
  walk: walk
  # trot: {role: trot, from: cougar}

# Positions at rest, in Blender's axes and the model's units. Left is the animal's left.
keypoints:
  left_back_paw: {near: [0.097, 0.365, 0.02]}
  left_back_knee: {near: [0.096, 0.521, 0.208]}
  left_back_thigh: {near: [0.096, 0.355, 0.492]}
  right_back_paw: {near: [-0.097, 0.365, 0.02]}
  right_back_knee: {near: [-0.096, 0.519, 0.208]}
  right_back_thigh: {near: [-0.096, 0.355, 0.492]}
  right_front_paw: {near: [-0.096, -0.439, 0.018]}
  right_front_knee: {near: [-0.085, -0.358, 0.082]}
  right_front_thigh: {near: [-0.107, -0.336, 0.392]}
  left_front_paw: {near: [0.096, -0.44, 0.018]}
  left_front_knee: {near: [0.085, -0.358, 0.082]}
  left_front_thigh: {near: [0.107, -0.336, 0.392]}
  tail_end: {near: [-0.001, 1.012, 0.148]}
  tail_base: {near: [0.0, 0.509, 0.873]}
  right_ear_tip: {near: [-0.167, -0.858, 0.93]}
  right_ear_base: {near: [-0.122, -0.842, 0.869]}
  left_ear_tip: {near: [0.169, -0.857, 0.928]}
  left_ear_base: {near: [0.122, -0.841, 0.869]}
  right_eye: {near: [-0.053, -0.991, 0.718]}  # UNSURE: no eye stands out clearly in the mesh or the texture
  left_eye: {near: [0.053, -0.991, 0.718]}  # UNSURE: no eye stands out clearly in the mesh or the texture
  nose: {near: [-0.001, -1.076, 0.589]}
  neck_start: {near: [0.0, -0.475, 0.715]}
  neck_end: {near: [0.0, -0.73, 0.74]}
  skull: {near: [0.0, -0.858, 0.905]}
  body_middle: {near: [0.0, 0.026, 0.926]}
  back_end: {near: [0.0, 0.355, 0.945]}
  back_front: {near: [0.0, -0.302, 0.907]}

# The bones were read as these chains.
# left front leg: leg_front_top_L, leg_front_mid_L, leg_front_bot_L, leg_front_foot_L
# right front leg: leg_front_top_R, leg_front_mid_R, leg_front_bot_R, leg_front_foot_R
# left back leg: leg_back_top_L, leg_back_mid_L, leg_back_bot_L, leg_back_foot_L
# right back leg: leg_back_top_R, leg_back_mid_R, leg_back_bot_R, leg_back_foot_R
# neck: neck_1, neck_2
# head: jaw, head, ear_L, ear_R
# tail: tail_1, tail_2, tail_3, tail_4, tail_6, tail_7
