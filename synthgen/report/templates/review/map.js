// A survey's individuals and the outlines of its photos, in metres east and south of its first place.

const METRES_PER_DEGREE = 111_195;
const PICK_PX = 14;

function placedSurvey({ individuals, footprints }) {
  const outlines = footprints.filter(({ geometry }) => geometry).flatMap(({ geometry }) => geometry.coordinates.flat(geometry.type === "MultiPolygon" ? 1 : 0));
  const [east, north] = outlines[0]?.[0] ?? individuals[0]?.geometry.coordinates ?? [0, 0];
  const metres = ([longitude, latitude]) => [
    (((longitude - east + 540) % 360) - 180) * Math.cos((north * Math.PI) / 180) * METRES_PER_DEGREE,
    (north - latitude) * METRES_PER_DEGREE,
  ];
  const key = (photo, bbox) => `${bbox.map(Math.round)} ${photo}`;
  // Rejected boxes come first, so that an animal that was drawn anew in their place is the one found.
  const boxes = images.flatMap((image) => image.boxes).sort((a, b) => a.score - b.score);
  const byKey = new Map(boxes.map((box) => [key(box.image.name, box.bbox), box]));
  const placed = individuals.map(({ geometry, properties }) => {
    const sightings = properties.seen_in.map(({ photo, bbox }) => byKey.get(key(photo, bbox))).filter(Boolean);
    const individual = { place: metres(geometry.coordinates), boxes: sightings.sort((a, b) => b.score - a.score) };
    for (const box of sightings) box.individual = individual;
    return individual;
  });
  return { individuals: placed.filter(({ boxes }) => boxes.length), outlines: outlines.map((ring) => ring.map(metres)) };
}

const mapView = {
  ...placedSurvey(survey ?? { individuals: [], footprints: [] }),
  chosen: null,
  isFitted: false,
  viewport: new Viewport(byId("map-canvas"), { draw: (pen) => mapView.draw(pen), onClick: (point) => mapView.pick(point) }),

  enter() {
    if (!this.isFitted) this.fit();
    this.choose(this.chosen);
  },

  fit() {
    const MARGIN = 0.05;
    const places = [[0, 0], ...this.outlines.flat(), ...this.individuals.map(({ place }) => place)];
    const [from, to] = [Math.min, Math.max].map((choose) => places.reduce((a, b) => [choose(a[0], b[0]), choose(a[1], b[1])]));
    const size = to.map((value, axis) => Math.max(value - from[axis], 1));
    this.viewport.fit([...from.map((value, axis) => value - MARGIN * size[axis]), ...size.map((side) => side * (1 + 2 * MARGIN))]);
    this.isFitted = true;
  },

  pick([x, y]) {
    const distance = ({ place }) => Math.hypot(place[0] - x, place[1] - y) * this.viewport.zoom;
    this.choose(this.individuals.filter((individual) => distance(individual) < PICK_PX).sort((a, b) => distance(a) - distance(b))[0]);
    refresh();
  },

  choose(individual) {
    this.chosen = individual;
    const cards = this.selected().map((box) => newCard([box]));
    byId("sightings").replaceChildren(...cards);
    paintCards(cards, () => this.chosen === individual && view === this);
  },

  selected() {
    return this.chosen?.boxes ?? [];
  },

  advance() {},

  onKey(key) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) this.choose(this.individuals.at((this.individuals.indexOf(this.chosen) + step) % this.individuals.length));
    else if (key === "f") this.fit();
    else if (key === "Enter" && this.chosen) photoView.open(this.chosen.boxes[0]);
    else return false;
    return true;
  },

  show() {
    for (const card of byId("sightings").children) label(card);
    this.viewport.paint();
  },

  draw(pen) {
    const { toScreen, zoom, canvas } = this.viewport;
    Object.assign(pen, { fillStyle: "#6b8f5a14", strokeStyle: "#6b8f5a66" });
    for (const ring of this.outlines) {
      pen.beginPath();
      for (const corner of ring) pen.lineTo(...toScreen(corner));
      pen.fill();
      pen.stroke();
    }
    pen.strokeStyle = "#1d2327";
    for (const individual of this.individuals) {
      const isChosen = individual === this.chosen;
      Object.assign(pen, { fillStyle: COLOURS[stateOf(leadOf(individual.boxes))], lineWidth: isChosen ? 3 : 1 });
      pen.beginPath();
      pen.arc(...toScreen(individual.place), isChosen ? 8 : 4.5, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
    const LONGEST_BAR_PX = 200;
    const bar_m = 10 ** Math.floor(Math.log10(LONGEST_BAR_PX / zoom));
    pen.fillStyle = "#1d2327";
    pen.fillRect(16, canvas.clientHeight - 16, bar_m * zoom, 3);
    pen.fillText(`${number(bar_m)} m`, 16, canvas.clientHeight - 22);
  },
};
