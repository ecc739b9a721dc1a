// Getting pictures from the disk, cutting crops from them, and a canvas that zooms and moves.

const KEPT_PICTURES = 4;
const CROP_PX = 240;
const CROP_CONTEXT = 2;
const MIN_CROP_SIDE_PX = 64;
const NO_PICTURE = "Some pictures cannot be shown. Put the photos back where they were, and run `synthgen recount DIR --overlays`.";
const COLOURS = Object.fromEntries(
  ["counted", "accepted", "added", "rejected", "uncounted"].map((state) => [
    state,
    getComputedStyle(document.body).getPropertyValue(`--${state}`),
  ]),
);
const decoded = new Map();
const video = Object.assign(document.createElement("video"), { muted: true, preload: "auto" });
let decoding = Promise.resolve();

// A bitmap, or null. One is decoded at a time, since a drone's photo fills 50 MB or more.
function pictureOf(image) {
  decoding = decoding.then(async () => {
    const bitmap = decoded.has(image) ? decoded.get(image) : await decode(image);
    decoded.delete(image);
    decoded.set(image, bitmap);
    if (decoded.size > KEPT_PICTURES) {
      const [[oldest, oldestBitmap]] = decoded;
      decoded.delete(oldest);
      if (oldestBitmap !== photoView.bitmap) oldestBitmap?.close();
    }
    if (!bitmap) notify(NO_PICTURE);
    return bitmap;
  });
  return decoding;
}

async function decode(image) {
  for (const address of image.addresses) {
    const bitmap = await (image.frame ? videoFrame(address, image.overlay_s) : photo(address)).catch(() => null);
    // A video's sides are made even.
    if (bitmap && [bitmap.width, bitmap.height].every((side, axis) => Math.abs(side - image.size[axis]) <= 1)) return bitmap;
  }
  return null;
}

function until(element, event, settings) {
  return new Promise((resolve, reject) => Object.assign(element, { [event]: resolve, onerror: reject }, settings));
}

async function photo(address) {
  const element = new Image();
  await until(element, "onload", { src: address });
  return createImageBitmap(element);
}

async function videoFrame(address, time_s) {
  if (video.getAttribute("src") !== address || video.error) await until(video, "onloadeddata", { src: address });
  await until(video, "onseeked", { currentTime: time_s });
  return createImageBitmap(video);
}

// The left, top and side of the square that a box's crop shows.
function cropWindow({ image, bbox: [x, y, width, height] }) {
  const side = Math.min(Math.max(Math.max(width, height) * CROP_CONTEXT, MIN_CROP_SIDE_PX), Math.max(...image.size));
  const start = (centre, length) => (side > length ? (length - side) / 2 : Math.min(Math.max(centre - side / 2, 0), length - side));
  return [start(x + width / 2, image.size[0]), start(y + height / 2, image.size[1]), side];
}

function paintCrop(canvas, bitmap, box) {
  const pen = canvas.getContext("2d");
  const [left, top, side] = cropWindow(box);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(bitmap, left, top, side, side, 0, 0, CROP_PX, CROP_PX);
  canvas.dataset.painted = "true";
}

// With its counted neighbours, or two boxes on one animal would each look right.
function outlineCrop(canvas, box) {
  const pen = canvas.getContext("2d");
  const [left, top, side] = cropWindow(box);
  const inCrop = ([x, y, width, height]) => [x - left, y - top, width, height].map((value) => (value * CROP_PX) / side);
  pen.clearRect(0, 0, CROP_PX, CROP_PX);
  for (const other of box.image.boxes) {
    if (other !== box && isCounted(other) && overlap(other.bbox, [left, top, side, side])) {
      outline(pen, inCrop(other.bbox), COLOURS[stateOf(other)], 2);
    }
  }
  outline(pen, inCrop(box.bbox), "white", 2.5);
}

// With a dark edge, so that it shows on snow and at night alike.
function outline(pen, rectangle, colour, width) {
  Object.assign(pen, { strokeStyle: "#0009", lineWidth: width + 2 }).strokeRect(...rectangle);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).strokeRect(...rectangle);
}

// `onDrag` may claim a plain drag; any other moves the view.
class Viewport {
  constructor(canvas, { draw, onClick, onDrag }) {
    Object.assign(this, { canvas, draw, zoom: 1, origin: [0, 0] });
    const CLICK_PX = 4;
    const at = (event) => [event.offsetX, event.offsetY];
    let press = null;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onwheel = (event) => {
      event.preventDefault();
      const point = this.fromScreen(at(event));
      this.zoom *= Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 300, 0.3));
      this.hold(point, at(event));
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      const isClaimed = onDrag && event.button === 0 && !event.shiftKey;
      press = { screen: at(event), point: this.fromScreen(at(event)), isClaimed, hasMoved: false };
    };
    canvas.onpointermove = (event) => {
      if (!press) return;
      press.hasMoved ||= Math.hypot(event.offsetX - press.screen[0], event.offsetY - press.screen[1]) > CLICK_PX;
      if (press.hasMoved && press.isClaimed) onDrag(press.point, this.fromScreen(at(event)), false);
      else if (press.hasMoved) this.hold(press.point, at(event));
    };
    canvas.onpointerup = (event) => {
      if (press && !press.hasMoved) onClick(press.point);
      else if (press?.isClaimed) onDrag(press.point, this.fromScreen(at(event)), true);
      press = null;
    };
    new ResizeObserver(() => this.paint()).observe(canvas);
  }

  toScreen = (point) => point.map((value, axis) => this.origin[axis] + value * this.zoom);
  fromScreen = (screen) => screen.map((value, axis) => (value - this.origin[axis]) / this.zoom);

  hold(point, screen) {
    this.origin = screen.map((value, axis) => value - point[axis] * this.zoom);
    this.paint();
  }

  fit([x, y, width, height]) {
    const { clientWidth, clientHeight } = this.canvas;
    this.zoom = Math.min(clientWidth / width, clientHeight / height);
    this.hold([x + width / 2, y + height / 2], [clientWidth / 2, clientHeight / 2]);
  }

  paint() {
    const { canvas } = this;
    if (!canvas.clientWidth) return;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "600 12px system-ui, sans-serif";
    this.draw(pen);
  }
}
