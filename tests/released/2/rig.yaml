# After editing this file, run `synthgen rig` on it to draw its contact sheet again.
format_version: 2
model: m2m_fox.glb
species: fox
height: 0.4  # metres from the ground to back_front, which is 1.42 in the model's units
plan: dog  # the body plan whose behaviour it has
facing: -y
up: +z
# Optional: licence and credit, for the report; coats, a list of other textures for the main material;
# meshes, to use exactly those that it lists. These are used now: [Fox-Mesh]

# Roles: idle, graze, walk, trot, gallop, lie, alert, other, amble, pace, bound, sit, crouch, browse, drink, sniff,
#   groom. Those that the body plan lacks are used only where a config names them.
clips:
  bark: other
  bite: other
  death: other
  fall: other
  fetch: other
  howl: other
  idle: idle
  idle alert: alert
  jump: other
  rest pose: other
  run: gallop
  sit: sit
  sneak: walk
  walk: walk
  trot: {role: trot, from: fox}  # the model has none of its own
  sniff: {role: sniff, from: fox}  # the model has none of its own
  # lie: {role: lie, from: fox}
  # crouch: {role: crouch, from: fox}
  # drink: {role: drink, from: fox}
  # groom: {role: groom, from: fox}
  # pace: {role: pace, from: fox}
  # bound: {role: bound, from: fox}

# Positions at rest, in Blender's axes and the model's units. Left is the animal's left.
keypoints:
  left_back_paw: {near: [0.151, 0.7, 0.029]}
  left_back_knee: {near: [0.154, 0.803, 0.351]}
  left_back_thigh: {near: [0.158, 0.567, 0.694]}
  right_back_paw: {near: [-0.152, 0.699, 0.028]}
  right_back_knee: {near: [-0.154, 0.804, 0.351]}
  right_back_thigh: {near: [-0.158, 0.567, 0.694]}
  right_front_paw: {near: [-0.148, -0.434, 0.029]}
  right_front_knee: {near: [-0.149, -0.401, 0.132]}
  right_front_thigh: {near: [-0.149, -0.394, 0.493]}  # UNSURE: the rig's joint is far from where the body plan has it
  left_front_paw: {near: [0.148, -0.433, 0.03]}
  left_front_knee: {near: [0.149, -0.401, 0.132]}
  left_front_thigh: {near: [0.149, -0.395, 0.493]}  # UNSURE: the rig's joint is far from where the body plan has it
  tail_end: {near: [0.001, 2.108, 1.117]}
  tail_base: {near: [-0.008, 0.696, 1.362]}
  right_ear_tip: {near: [-0.221, -1.088, 1.691]}
  right_ear_base: {near: [-0.103, -1.022, 1.489]}
  left_ear_tip: {near: [0.221, -1.088, 1.691]}
  left_ear_base: {near: [0.103, -1.022, 1.489]}
  right_eye: {near: [-0.129, -1.197, 1.354]}
  left_eye: {near: [0.129, -1.197, 1.354]}
  nose: {near: [0.0, -1.461, 1.186]}
  neck_start: {near: [-0.002, -0.569, 1.168]}
  neck_end: {near: [0.0, -0.843, 1.257]}
  skull: {near: [0.0, -1.028, 1.577]}
  body_middle: {near: [0.003, 0.094, 1.42]}
  back_end: {near: [0.0, 0.524, 1.405]}
  back_front: {near: [0.006, -0.363, 1.418]}

# The bones were read as these chains.
# left front leg: Front_Leg_Shoulder_L, Front_Leg_Upper_L, Front_Leg_Lower_L, Front_Leg_Ankle_L, Front_Leg_Foot_L
# right front leg: Front_Leg_Shoulder_R, Front_Leg_Upper_R, Front_Leg_Lower_R, Front_Leg_Ankle_R, Front_Leg_Foot_R
# left back leg: Back_Leg_Pelvis_L, Back_Leg_Upper_L, Back_Leg_Lower_L, Back_Leg_Ankle_L, Back_Leg_Foot_L,
#   Back_Leg_Foot_1_L
# right back leg: Back_Leg_Pelvis_R, Back_Leg_Upper_R, Back_Leg_Lower_R, Back_Leg_Ankle_R, Back_Leg_Foot_R,
#   Back_Leg_Foot_1_R
# tail: Tail_Base, Tail_Mid, Tail_Mid.001, Tail_End, Tail_Tip
