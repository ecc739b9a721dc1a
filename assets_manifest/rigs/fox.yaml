format_version: 2
model: Fox.gltf
species: fox
plan: dog
height: 0.4
facing: -y
up: +z
licence: CC-BY-4.0
credit: PixelMannen (mesh), tomkranis (rig, clips), AsoboStudio and scurest (glTF)

clips:
  run: gallop
  survey: alert
  walk: walk
  rest: idle

keypoints:
  left_back_paw: {near: [6.9, 31.4, 1.3]}
  left_back_knee: {near: [7.0, 36.7, 15.9]}
  left_back_thigh: {near: [7.2, 27.9, 30.5]}
  right_back_paw: {near: [-6.9, 31.4, 1.3]}
  right_back_knee: {near: [-6.9, 36.7, 15.9]}
  right_back_thigh: {near: [-7.2, 27.8, 30.5]}
  right_front_paw: {near: [-6.8, -20.6, 1.4]}
  right_front_knee: {near: [-6.8, -18.1, 6.7]}
  right_front_thigh: {near: [-6.8, -17.6, 26.0]}
  left_front_paw: {near: [6.8, -20.6, 1.4]}
  left_front_knee: {near: [6.7, -18.1, 6.7]}
  left_front_thigh: {near: [6.9, -17.6, 26.0]}
  tail_end: {near: [1.3, 85.3, 14.5]}
  tail_base: {near: [0.0, 38.5, 58.5]}
  right_ear_tip: {near: [-12.6, -50.6, 78.9]}
  right_ear_base: {near: [-7.6, -47.0, 70.4]}
  left_ear_tip: {near: [12.6, -50.6, 78.9]}
  left_ear_base: {near: [7.6, -47.0, 70.4]}
  right_eye: {near: [-2.8, -57.7, 61.9]}
  left_eye: {near: [2.8, -57.7, 61.9]}
  nose: {near: [0.1, -66.5, 55.0]}
  neck_start: {near: [0.0, -24.2, 54.0]}
  neck_end: {near: [0.0, -41.3, 60.5]}
  skull: {near: [0.0, -47.5, 72.0]}
  body_middle: {near: [0.0, 7.7, 64.6]}
  back_end: {near: [0.0, 27.8, 63.9]}
  back_front: {near: [0.0, -12.4, 64.6]}

