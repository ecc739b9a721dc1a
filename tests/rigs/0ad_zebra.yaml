# After editing this file, run `synthgen rig` on it to draw its contact sheet again.
format_version: 1
model: ../../../shared/assets/models/0ad/zebra.glb
species: zebra
height: 1.33  # metres from the ground to back_front, which is 1.337 in the model's units
facing: -y
up: +z
licence: CC-BY-SA-3.0
credit: Wildfire Games (0 A.D.)

# Roles: idle, graze, walk, trot, gallop, lie, alert, other. An `other` clip is used only where a config names it.
clips:
  attack: other
  death: other
  idle: idle
  run: gallop
  walk: walk
  # trot: {role: trot, from: horse}

# Positions at rest, in Blender's axes and the model's units. Left is the animal's left.
keypoints:
  left_back_paw: {near: [0.203, 0.602, 0.032]}
  left_back_knee: {near: [0.204, 0.734, 0.442]}
  left_back_thigh: {near: [0.202, 0.619, 0.741]}
  right_back_paw: {near: [-0.204, 0.602, 0.032]}
  right_back_knee: {near: [-0.204, 0.734, 0.442]}
  right_back_thigh: {near: [-0.202, 0.618, 0.741]}
  right_front_paw: {near: [-0.179, -0.622, 0.034]}
  right_front_knee: {near: [-0.176, -0.537, 0.453]}
  right_front_thigh: {near: [-0.181, -0.538, 0.757]}
  left_front_paw: {near: [0.178, -0.622, 0.034]}
  left_front_knee: {near: [0.176, -0.537, 0.453]}
  left_front_thigh: {near: [0.182, -0.538, 0.757]}
  tail_end: {near: [0.0, 0.916, 0.41]}
  tail_base: {near: [0.001, 0.842, 1.212]}
  right_ear_tip: {near: [-0.104, -1.142, 1.728]}
  right_ear_base: {near: [-0.067, -1.067, 1.595]}
  left_ear_tip: {near: [0.104, -1.145, 1.732]}
  left_ear_base: {near: [0.068, -1.068, 1.595]}
  right_eye: {near: [-0.121, -1.185, 1.45]}  # UNSURE: no eye stands out clearly in the mesh or the texture
  left_eye: {near: [0.121, -1.185, 1.45]}  # UNSURE: no eye stands out clearly in the mesh or the texture
  nose: {near: [0.0, -1.412, 1.174]}
  neck_start: {near: [0.001, -0.637, 1.16]}
  neck_end: {near: [0.001, -0.944, 1.401]}
  skull: {near: [0.0, -1.1, 1.66]}
  body_middle: {near: [0.001, 0.077, 1.284]}
  back_end: {near: [0.001, 0.613, 1.328]}
  back_front: {near: [0.001, -0.459, 1.339]}

# The bones were read as these chains.
# left front leg: left_leg, left_shin, left_foot
# right front leg: right_leg, right_shin, right_foot
# left back leg: left_pelvis, left_pelvis_joint_front, left_pelvis_joint_rear, rear_left_knee, rear_left_shin,
#   rear_left_foot
# right back leg: right_pelvis, right_pelvis_joint_front, right_pelvis_joint_rear, rear_right_knee, rear_right_shin,
#   rear_right_foot
# neck: neck1, neck2
# head: head, left_ear, right_ear
# tail: tail_start, tail_middle, tail_tip
