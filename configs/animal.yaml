# Random bodies in random coats, all in the category `animal`: for finding quadrupeds of any species.
# Eight scenes are a first look. For training, add --set scenes=400.
seed: 200
scenes: 8
image: {size: [640, 480], quality: draft}
herds:
  - {animal: animal, count: [1, 8], scale: [0.7, 1.3], variation: 1.3}
cameras:
  - {kind: near, views: 3}
  - {kind: aerial, views: 1, altitude_m: [10, 60], pitch_deg: [15, 90], animal_px: [40, 200]}
