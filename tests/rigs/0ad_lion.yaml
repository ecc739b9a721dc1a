# After editing this file, run `synthgen rig` on it to draw its contact sheet again.
format_version: 1
model: ../../../shared/assets/models/0ad/lion.glb
species: lion
height: 1.08  # metres from the ground to back_front, which is 1.079 in the model's units
facing: -y
up: +z
licence: CC-BY-SA-3.0
credit: Wildfire Games (0 A.D.)

# Roles: idle, graze, walk, trot, gallop, lie, alert, other. An `other` clip is used only where a config names it.
clips:
  death: other
  idle: idle
  idle_02: idle
  idle_03: idle
  run: gallop
  walk: walk
  # trot: {role: trot, from: horse}

# Positions at rest, in Blender's axes and the model's units. Left is the animal's left.
keypoints:
  left_back_paw: {near: [0.168, 0.634, 0.02]}
  left_back_knee: {near: [0.168, 0.702, 0.352]}
  left_back_thigh: {near: [0.145, 0.526, 0.661]}
  right_back_paw: {near: [-0.168, 0.634, 0.02]}
  right_back_knee: {near: [-0.167, 0.702, 0.352]}
  right_back_thigh: {near: [-0.137, 0.526, 0.661]}
  right_front_paw: {near: [-0.184, -0.382, 0.029]}
  right_front_knee: {near: [-0.184, -0.296, 0.373]}
  right_front_thigh: {near: [-0.178, -0.335, 0.615]}
  left_front_paw: {near: [0.185, -0.382, 0.029]}
  left_front_knee: {near: [0.184, -0.296, 0.373]}
  left_front_thigh: {near: [0.178, -0.332, 0.615]}
  tail_end: {near: [0.0, 1.669, 0.886]}
  tail_base: {near: [0.0, 0.646, 0.955]}
  right_ear_tip: {near: [-0.137, -0.759, 1.192]}  # UNSURE: no ear stands out from the head
  right_ear_base: {near: [-0.107, -0.752, 1.16]}  # UNSURE: no ear stands out from the head
  left_ear_tip: {near: [0.138, -0.759, 1.191]}  # UNSURE: no ear stands out from the head
  left_ear_base: {near: [0.108, -0.752, 1.159]}  # UNSURE: no ear stands out from the head
  right_eye: {near: [-0.079, -0.911, 1.114]}  # UNSURE: no eye stands out clearly in the mesh or the texture
  left_eye: {near: [0.08, -0.911, 1.114]}  # UNSURE: no eye stands out clearly in the mesh or the texture
  nose: {near: [0.0, -1.026, 1.035]}
  neck_start: {near: [0.0, -0.299, 0.845]}
  neck_end: {near: [0.0, -0.706, 1.018]}
  skull: {near: [0.0, -0.774, 1.259]}
  body_middle: {near: [0.0, 0.163, 1.025]}
  back_end: {near: [0.0, 0.494, 1.038]}
  back_front: {near: [0.0, -0.167, 1.075]}

# The bones were read as these chains.
# left front leg: l_clavicle, l_upperarm, l_forearm, l_hand, l_finger
# right front leg: r_clavicle, r_upperarm, r_forearm, r_hand, r_finger
# left back leg: l_thigh, l_calf, l_foot, l_toe
# right back leg: r_thigh, r_calf, r_foot, r_toe
# neck: neck1, neck
# head: head
# tail: tail, tail1
