# Domestic dogs of several builds.
plan: dog
outline:
  head: {iris: "#3c2414"}
  tail: {bush: 0.014}
bodies:
  - name: village_dog
    share: 3
    height: 0.52
    proportions: {width: 0.95, neck_thickness: 0.88}
    tail: [[-0.5, 0.92, 0.028], [-0.59, 0.96, 0.026], [-0.67, 1.1, 0.024], [-0.63, 1.26, 0.02], [-0.5, 1.31, 0.012]]
  - name: retriever
    kind: male
    share: 3
    height: 0.58
    proportions: {width: 1.12, leg_length: 0.92, leg_thickness: 1.18, muzzle: 0.88, head: 1.06, ears: 1.1}
    ears: &drop {at: [0.14, 0.235, -0.13], pointing: [0.2, 0.36, -1], opening: [0.1, -1, -0.3]}
    tail: [[-0.5, 0.915, 0.032], [-0.6, 0.89, 0.03], [-0.75, 0.8, 0.026], [-0.92, 0.76, 0.02], [-1.08, 0.82, 0.012]]
  - {name: shepherd, share: 2, height: 0.6, proportions: {length: 1.1, leg_length: 0.95, leg_thickness: 1.08, ears: 1.2, tail: 1.1}}
  - name: terrier
    share: 1.5
    height: 0.3
    proportions: {leg_length: 0.68, width: 1.08, leg_thickness: 1.2, head: 1.15, muzzle: 0.8}
    tail: [[-0.5, 0.92, 0.028], [-0.57, 0.97, 0.026], [-0.62, 1.08, 0.022], [-0.63, 1.22, 0.012]]
  - {name: pup, kind: young, height: 0.26, ears: *drop}
coats:
  - name: tan
    share: 3
    layers:
      - {where: all, colour: ["#8a5428", "#d0b080"]}
      - {where: belly, colour: "#dccca8", reach: 0.25, soft: 0.35, opacity: [0.2, 0.9]}
      - {where: muzzle, colour: "#241e1a", chance: 0.4, reach: 0.4, soft: 0.2}
      - &socks {where: socks, colour: "#e0dacc", chance: 0.3, reach: [0.1, 0.3], ragged: 0.015}
  - name: black
    share: 2
    layers:
      - {where: all, colour: ["#171617", "#3c281e"]}
      - {where: throat, colour: "#e0dacc", chance: 0.4, reach: 0.25, soft: 0.05, ragged: 0.04}
      - *socks
  - name: black_and_tan
    share: 1.5
    layers:
      - {where: all, colour: ["#8a5428", "#b88c54"]}
      - {where: saddle, colour: "#191718", reach: [0.55, 0.9], soft: 0.2, ragged: 0.05}
      - {where: muzzle, colour: "#191718", reach: 0.45, soft: 0.2}
      - {where: ears, colour: "#2a221c"}
      - {where: tail, colour: "#191718", reach: 0.8, soft: 0.4}
  - name: pied
    share: 2
    layers:
      - {where: all, colour: ["#171617", "#9a6030"]}
      - {where: patches, colour: "#e2ddd2", reach: [-0.4, 0.8], soft: 0.06, ragged: 0.1, parts: [body, neck, legs, tail]}
      - {where: blaze, colour: "#e2ddd2", reach: [0.03, 0.07], ragged: 0.007}
      - {where: legs, colour: "#e2ddd2", reach: [0.2, 0.45], ragged: 0.03}
  - name: white
    layers: [{where: all, colour: ["#d0c4a8", "#e6e2da"]}]
