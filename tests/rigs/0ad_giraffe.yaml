# After editing this file, run `synthgen rig` on it to draw its contact sheet again.
format_version: 1
model: ../../../shared/assets/models/0ad/giraffe.glb
species: giraffe
height: 2.9  # metres from the ground to back_front, which is 2.918 in the model's units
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
  left_back_paw: {near: [0.322, 0.64, 0.087]}
  left_back_knee: {near: [0.321, 0.759, 1.185]}
  left_back_thigh: {near: [0.309, 0.624, 1.606]}
  right_back_paw: {near: [-0.321, 0.64, 0.087]}
  right_back_knee: {near: [-0.319, 0.761, 1.185]}
  right_back_thigh: {near: [-0.308, 0.622, 1.614]}
  right_front_paw: {near: [-0.302, -0.547, 0.075]}
  right_front_knee: {near: [-0.302, -0.546, 1.037]}
  right_front_thigh: {near: [-0.305, -0.527, 1.802]}
  left_front_paw: {near: [0.303, -0.546, 0.074]}
  left_front_knee: {near: [0.302, -0.546, 1.037]}
  left_front_thigh: {near: [0.305, -0.527, 1.802]}
  tail_end: {near: [-0.004, 0.954, 0.787]}
  tail_base: {near: [0.0, 0.765, 2.448]}
  right_ear_tip: {near: [-0.226, -1.505, 4.661]}  # UNSURE: it has no bone, and a horn or a tuft is much like it
  right_ear_base: {near: [-0.103, -1.571, 4.563]}  # UNSURE: it has no bone, and a horn or a tuft is much like it
  left_ear_tip: {near: [0.226, -1.505, 4.661]}  # UNSURE: it has no bone, and a horn or a tuft is much like it
  left_ear_base: {near: [0.103, -1.572, 4.562]}  # UNSURE: it has no bone, and a horn or a tuft is much like it
  right_eye: {near: [-0.155, -1.824, 4.43]}
  left_eye: {near: [0.156, -1.824, 4.43]}
  nose: {near: [0.001, -2.236, 4.083]}
  neck_start: {near: [0.0, -0.62, 2.666]}
  neck_end: {near: [0.0, -1.488, 4.338]}
  skull: {near: [0.0, -1.591, 4.596]}
  body_middle: {near: [0.0, 0.184, 2.742]}
  back_end: {near: [0.0, 0.598, 2.61]}
  back_front: {near: [0.0, -0.231, 2.919]}

# The bones were read as these chains.
# left front leg: left_f_pelvis_upper, left_f_leg_top, left_f_leg_mid, left_f_leg_bottom, left_f_foot
# right front leg: right_f_pelvis_upper, right_f_leg_top, right_f_leg_mid, right_f_leg_bottom, right_f_foot
# left back leg: left_r_pelvis_upper, left_r_leg_top, left_r_leg_mid, left_r_leg_bottom, left_r_foot
# right back leg: right_r_pelvis_upper, right_r_leg_top, right_r_leg_mid, right_r_leg_bottom, right_r_foot
# neck: neck_01, neck_02, neck_03
# head: head
# tail: tail_01, tail_02, tail_03
