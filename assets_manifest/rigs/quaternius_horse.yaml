format_version: 1
model: Horse.glb
species: horse
height: 1.55
facing: -y
up: +z
licence: CC0-1.0
credit: Quaternius

clips:
  attack_headbutt: other
  attack_kick: other
  death: other
  eating: graze
  gallop: gallop
  gallop_jump: other
  idle: idle
  idle_2: idle
  idle_headlow: idle
  idle_hitreact_left: other
  idle_hitreact_right: other
  jump_toidle: other
  walk: walk

keypoints:
  left_back_paw: {near: [0.422, 1.687, 0.078]}
  left_back_knee: {near: [0.4, 1.692, 1.325]}
  left_back_thigh: {near: [0.414, 1.057, 2.202]}
  right_back_paw: {near: [-0.423, 1.685, 0.077]}
  right_back_knee: {near: [-0.399, 1.69, 1.325]}
  right_back_thigh: {near: [-0.413, 1.057, 2.202]}
  right_front_paw: {near: [-0.401, -1.464, 0.073]}
  right_front_knee: {near: [-0.401, -1.31, 1.178]}
  right_front_thigh: {near: [-0.359, -1.359, 2.363]}
  left_front_paw: {near: [0.4, -1.465, 0.073]}
  left_front_knee: {near: [0.403, -1.31, 1.178]}
  left_front_thigh: {near: [0.362, -1.358, 2.363]}
  tail_end: {near: [-0.005, 2.135, 1.502]}
  tail_base: {near: [0.002, 1.521, 3.361]}
  right_ear_tip: {near: [-0.261, -2.68, 4.801]}
  right_ear_base: {near: [-0.198, -2.572, 4.419]}
  left_ear_tip: {near: [0.266, -2.683, 4.803]}
  left_ear_base: {near: [0.198, -2.571, 4.412]}
  right_eye: {near: [-0.288, -2.881, 4.152]}
  left_eye: {near: [0.288, -2.881, 4.152]}
  nose: {near: [0.002, -3.446, 3.569]}
  neck_start: {near: [0.002, -1.592, 3.335]}
  neck_end: {near: [0.002, -2.307, 4.009]}
  skull: {near: [0.002, -2.631, 4.562]}
  body_middle: {near: [0.002, -0.024, 3.419]}
  back_end: {near: [0.002, 1.057, 3.574]}
  back_front: {near: [0.002, -1.105, 3.652]}

