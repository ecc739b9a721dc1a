# ZooBuilder's virtual motion-capture room: 12 cameras round a cougar, a clip and a background to a scene.
# A lifter needs no pictures: --set image.pixels=false --set scenes=200 --set cameras.0.frames=48
seed: 29
scenes: 4
image: {size: [384, 288], quality: draft}
herds:
  - {animal: cougar, clips: [idle, alert, graze, walk, trot, gallop, lie]}
cameras:
  - {kind: studio, views: 12, frames: 12, fps: 24}
world:
  biomes: [forest, red_scrub, steppe, snow, savanna, pasture]
  radius_m: 30
