# How far a region of `colours` reaches, unless the species file says.
belly: {reach: 0.25, soft: 0.3}
top: {reach: 0.2, soft: 0.4}
spine: {reach: 0.015, soft: 0.02}
rump: {reach: 0.15, soft: 0.05}
front: {reach: -0.1, soft: 0.4}
legs: {reach: 0.33, soft: 0.15, ragged: 0.015}
socks: {reach: [0.12, 0.3], ragged: 0.01}
hooves: {soft: 0.006}
head: {soft: 0.5}
muzzle: {reach: 0.25, soft: 0.15}
nose: {reach: 0.08, soft: 0.02}
chin: {reach: 0.35, soft: 0.2}
blaze: {reach: 0.06, ragged: 0.007}
star: {reach: 0.06, ragged: 0.007}
eye_rings: {reach: 0.1, soft: 0.05}
ear_tips: {reach: 0.25, soft: 0.2}
inner_ears: {reach: 0.6, soft: 0.3}
mane_tips: {reach: 0.5, soft: 0.3}
tail: {reach: 0.3, soft: 0.1}
horns: {reach: 1}
halter: {reach: 0.018, soft: 0.006}
patches: {reach: [-0.5, 0.3], soft: 0.06, ragged: 0.1}
spots: {spacing: 0.06, reach: [0.23, 0.28], soft: 0.05}
dapples: {reach: 0.5, soft: 0.45, ragged: 0.08}
stripes: {soft: 0.1}
shadow_stripes: {reach: -0.6, soft: 0.3}
tusks: {reach: 1}
ruff: {reach: 1}
tear_marks: {reach: 0.022, soft: 0.012}
eye_band: {reach: 0.035, soft: 0.02}
cheeks: {reach: 0.18, soft: 0.1}
throat: {reach: 0.28, soft: 0.25}
saddle: {reach: 0.4, soft: 0.4, ragged: 0.06}
flank_band: {reach: 0.1, soft: 0.04}
rosettes: {reach: [0.085, 0.11], soft: 0.02, ragged: 0.015}
network: {reach: [0.05, 0.1], soft: 0.02, ragged: 0.015}
bars: {reach: [0.14, 0.22], soft: 0.12, ragged: 0.04}
streaks: {reach: 0.2, soft: 0.12, ragged: 0.03}
wrinkles: {reach: 0.07, soft: 0.1, opacity: 0.55}
grizzle: {reach: 0.35, opacity: 0.6}
