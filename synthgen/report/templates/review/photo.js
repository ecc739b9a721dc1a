// One whole photo: for adding missed animals, and for saying that none is left.

const MIN_ADDED_PX = 2;
const CLOSE_UP_BOXES = 12;

const photoView = {
  image: images[0],
  bitmap: null,
  box: null,
  sketch: null,
  showsLow: false,
  viewport: new Viewport(byId("photo-canvas"), {
    draw: (pen) => photoView.draw(pen),
    onClick: (point) => photoView.pick(point),
    onDrag: (start, end, isDone) => photoView.drag(start, end, isDone),
  }),

  open(box) {
    this.image = box.image;
    switchTo("photo");
    this.box = box;
    const [x, y, width, height] = box.bbox;
    const side = Math.max(width, height) * CLOSE_UP_BOXES;
    if (side < Math.min(...box.image.size)) this.viewport.fit([x + (width - side) / 2, y + (height - side) / 2, side, side]);
    refresh();
  },

  enter() {
    if (this.image) this.turnTo(this.image.number);
  },

  async turnTo(number) {
    const image = images[Math.max(0, Math.min(number, images.length - 1))];
    if (![...decoded.values()].includes(this.bitmap)) this.bitmap?.close();
    Object.assign(this, { image, bitmap: null, box: null });
    delete this.viewport.canvas.dataset.painted;
    this.show(); // its words may take another line, and so change the canvas
    this.viewport.fit([0, 0, ...image.size]);
    await decoding;
    if (this.image !== image) return; // a held key passes over photos without decoding them
    const bitmap = await pictureOf(image);
    if (this.image !== image) return;
    this.bitmap = bitmap;
    this.viewport.paint();
  },

  visible() {
    return this.image.boxes.filter((box) => this.showsLow || box === this.box || stateOf(box) !== "uncounted");
  },

  selected(wholePhoto) {
    if (wholePhoto) return this.image.boxes.filter((box) => stateOf(box) === "counted");
    return this.image.boxes.includes(this.box) ? [this.box] : [];
  },

  advance() {},

  pick([x, y]) {
    const area = ({ bbox }) => bbox[2] * bbox[3];
    const holds = ({ bbox: [left, top, width, height] }) => x >= left && x <= left + width && y >= top && y <= top + height;
    this.box = this.visible().filter(holds).sort((a, b) => area(a) - area(b))[0];
    refresh();
  },

  drag(start, end, isDone) {
    const inside = (value, axis) => Math.round(Math.max(0, Math.min(value, this.image.size[axis])));
    const [from, to] = [Math.min, Math.max].map((choose) => start.map((value, axis) => inside(choose(value, end[axis]), axis)));
    const bbox = [...from, to[0] - from[0], to[1] - from[1]];
    this.sketch = isDone ? null : bbox;
    if (isDone && this.bitmap && Math.min(bbox[2], bbox[3]) >= MIN_ADDED_PX) {
      this.box = add(this.image, bbox, byId("new-species").value);
      cropsView.queue.push([this.box]);
    }
    refresh();
  },

  check() {
    if (!this.bitmap) return; // nobody has seen it
    setChecked(this.image, !this.image.checked);
    if (this.image.checked && this.image !== images.at(-1)) this.turnTo(this.image.number + 1);
  },

  onKey(key) {
    const boxes = this.visible().sort((a, b) => a.bbox[0] - b.bbox[0]);
    const actions = {
      ArrowLeft: () => this.turnTo(this.image.number - 1),
      ArrowRight: () => this.turnTo(this.image.number + 1),
      ArrowUp: () => (this.box = boxes.at(Math.max(boxes.indexOf(this.box), 0) - 1)),
      ArrowDown: () => (this.box = boxes[(boxes.indexOf(this.box) + 1) % boxes.length]),
      Escape: () => switchTo("crops"),
      c: () => this.check(),
      f: () => this.viewport.fit([0, 0, ...this.image.size]),
      l: () => (this.showsLow = !this.showsLow),
    };
    actions[key]?.();
    return key in actions;
  },

  show() {
    const { image } = this;
    Object.assign(byId("photo-number"), { value: image.number + 1, max: images.length });
    byId("photo-name").textContent = `${placeOf(image)}: ${image.boxes.filter(isCounted).length} counted`;
    byId("check").ariaPressed = image.checked;
    byId("check").firstChild.textContent = image.checked ? "Checked" : "Every animal has its box";
    this.viewport.paint();
  },

  draw(pen) {
    const { toScreen, zoom, canvas } = this.viewport;
    const onScreen = ([x, y, width, height]) => [...toScreen([x, y]), width * zoom, height * zoom];
    if (!this.bitmap) return;
    pen.imageSmoothingQuality = zoom < 1 ? "medium" : "low";
    pen.drawImage(this.bitmap, ...onScreen([0, 0, this.bitmap.width, this.bitmap.height]));
    canvas.dataset.painted = "true";
    for (const box of this.visible()) {
      const [x, y, width, height] = onScreen(box.bbox);
      const colour = COLOURS[stateOf(box)];
      pen.setLineDash(isCounted(box) ? [] : [4, 3]);
      outline(pen, [x - 2, y - 2, width + 4, height + 4], colour, 1.5);
      pen.setLineDash([]);
      if (box === this.box) outline(pen, [x - 7, y - 7, width + 14, height + 14], "white", 2);
      const words = box.verdict ? box.species : `${box.species} ${box.score.toFixed(2)}`;
      if (box === this.box || (isCounted(box) && pen.measureText(words).width < width)) {
        const baseline = Math.max(y - (box === this.box ? 12 : 7), 14);
        Object.assign(pen, { strokeStyle: "black", lineWidth: 3, lineJoin: "round" }).strokeText(words, x, baseline);
        Object.assign(pen, { fillStyle: "white" }).fillText(words, x, baseline);
      }
    }
    if (this.sketch) outline(pen, onScreen(this.sketch), COLOURS.added, 2);
  },
};
