format_version: 1
model: Zebra.fbx
species: zebra
height: 1.33
facing: -y
up: +z
licence: CC0-1.0
credit: Quaternius

clips:
  death: other
  idle: idle
  jump: other
  run: gallop
  walk: walk
  walkslow: walk

keypoints:
  left_back_paw: {near: [0.78, 2.66, 0.08]}
  left_back_knee: {near: [0.8, 2.48, 2.26]}
  left_back_thigh: {near: [0.63, 2.23, 3.14]}
  right_back_paw: {near: [-0.78, 2.66, 0.08]}
  right_back_knee: {near: [-0.8, 2.48, 2.26]}
  right_back_thigh: {near: [-0.79, 2.23, 3.14]}
  right_front_paw: {near: [-0.93, -2.28, 0.08]}
  right_front_knee: {near: [-0.93, -1.91, 1.68]}
  right_front_thigh: {near: [-0.82, -1.86, 3.14]}
  left_front_paw: {near: [0.93, -2.28, 0.08]}
  left_front_knee: {near: [0.93, -1.91, 1.68]}
  left_front_thigh: {near: [0.73, -1.88, 3.14]}
  tail_end: {near: [0.02, 3.45, 2.09]}
  tail_base: {near: [0.0, 2.95, 4.87]}
  right_ear_tip: {near: [-0.63, -4.06, 7.03]}
  right_ear_base: {near: [-0.37, -3.85, 6.55]}
  left_ear_tip: {near: [0.63, -4.06, 7.03]}
  left_ear_base: {near: [0.35, -3.84, 6.56]}
  right_eye: {near: [-0.33, -4.34, 5.96]}
  left_eye: {near: [0.31, -4.34, 5.96]}
  nose: {near: [0.0, -5.01, 5.15]}
  neck_start: {near: [0.0, -2.09, 4.65]}
  neck_end: {near: [0.0, -3.33, 5.98]}
  skull: {near: [0.0, -3.87, 6.73]}
  body_middle: {near: [0.0, 0.36, 4.86]}
  back_end: {near: [0.0, 2.03, 5.24]}
  back_front: {near: [0.0, -1.31, 5.15]}

