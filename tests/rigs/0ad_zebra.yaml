format_version: 1
model: ../../../shared/assets/models/0ad/zebra.glb
species: zebra
height: 1.33
facing: -y
licence: CC-BY-SA-3.0
credit: Wildfire Games
clips: {idle: idle, walk: walk, run: gallop}
keypoints:
  left_front_paw: {near: [0.2, -0.59, 0.04]}
  right_front_paw: {near: [-0.2, -0.59, 0.04]}
  left_front_knee: {near: [0.18, -0.54, 0.45]}
  right_front_knee: {near: [-0.18, -0.54, 0.45]}
  left_front_thigh: {near: [0.19, -0.52, 0.78]}
  right_front_thigh: {near: [-0.19, -0.52, 0.78]}
  left_back_paw: {near: [0.19, 0.66, 0.04]}
  right_back_paw: {near: [-0.19, 0.66, 0.04]}
  left_back_knee: {near: [0.17, 0.73, 0.45]}
  right_back_knee: {near: [-0.17, 0.73, 0.45]}
  left_back_thigh: {near: [0.2, 0.55, 0.78]}
  right_back_thigh: {near: [-0.2, 0.55, 0.78]}
  left_ear_tip: {near: [0.09, -1.15, 1.76]}
  right_ear_tip: {near: [-0.09, -1.15, 1.76]}
  left_ear_base: {near: [0.07, -1.08, 1.6]}
  right_ear_base: {near: [-0.07, -1.08, 1.6]}
  left_eye: {near: [0.11, -1.24, 1.45]}
  right_eye: {near: [-0.11, -1.24, 1.45]}
  tail_end: {near: [0, 0.94, 0.38]}
  tail_base: {near: [0, 0.92, 1.1]}
  nose: {near: [0, -1.43, 1.19]}
  neck_start: {near: [0, -0.62, 1.15]}
  neck_end: {near: [0, -1, 1.4]}
  skull: {near: [0, -1.17, 1.6]}
  body_middle: {near: [0, 0.1, 1.25]}
  back_end: {near: [0, 0.65, 1.31]}
  back_front: {near: [0, -0.35, 1.33]}
