// The grid of crops, a page at a time. A card stands for a list of boxes: one, or all sightings of an animal on the map.

const PAGE_CARDS = 24;
const STATE_WORDS = { counted: "counted", uncounted: "not counted", accepted: "✓ accepted", rejected: "✗ rejected", added: "+ added" };
const FILTERS = {
  all: () => true,
  open: isOpen,
  counted: isCounted,
  uncounted: (box) => !isCounted(box),
  decided: (box) => !isOpen(box),
};

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function placeOf(image) {
  return image.frame ? `${image.name}, frame ${image.frame}` : image.name;
}

// The box that speaks for a card: an animal stays counted while any of its sightings is.
function leadOf(boxes) {
  return boxes.find(isCounted) ?? boxes[0];
}

function newCard(boxes) {
  const card = element("figure", "", { boxes, title: placeOf(boxes[0].image) });
  const caption = element("figcaption", "");
  caption.append(element("b", ""), element("span", ""), element("small", placeOf(boxes[0].image)));
  const layer = (className) => element("canvas", "", { className, width: CROP_PX, height: CROP_PX });
  card.append(layer("crop"), layer("outlines"), caption);
  card.ondblclick = () => photoView.open(boxes[0]);
  return card;
}

function label(card) {
  const box = leadOf(card.boxes);
  const state = box.image.boxes.includes(box) ? stateOf(box) : "rejected";
  outlineCrop(card.querySelector(".outlines"), card.boxes[0]);
  card.dataset.state = state;
  card.style.setProperty("--colour", COLOURS[state]);
  card.querySelector("b").textContent = box.verdict === "added" ? box.species : `${box.species} ${box.score.toFixed(2)}`;
  card.querySelector("span").textContent = STATE_WORDS[state] + (card.boxes.length > 1 ? `, seen ${card.boxes.length} times` : "");
}

// Stops once `isWanted` fails, so that another page or photo need not wait.
async function paintCards(cards, isWanted) {
  const waiting = cards.filter((card) => !card.firstChild.dataset.painted);
  for (const image of new Set(waiting.map((card) => card.boxes[0].image))) {
    if (!isWanted()) return;
    const bitmap = await pictureOf(image);
    for (const card of waiting) if (bitmap && card.boxes[0].image === image) paintCrop(card.firstChild, bitmap, card.boxes[0]);
  }
}

const cropsView = {
  queue: [],
  place: 0,
  cards: new Map(), // by place in the queue: this page's, and the next one's, which are painted ahead
  first: null,

  // The order changes only here, so that a card does not jump away when it is decided.
  sort() {
    const [passes, name] = [FILTERS[byId("show").value], byId("only-species").value];
    const loose = images.flatMap((image) => image.boxes).filter((box) => !box.individual);
    this.queue = [...mapView.individuals.map(({ boxes }) => boxes), ...loose.map((box) => [box])]
      .filter((boxes) => passes(leadOf(boxes)) && (!name || leadOf(boxes).species === name))
      .map((boxes) => ({ boxes, margin: Math.abs(boxes[0].score - threshold) + (isOpen(leadOf(boxes)) ? 0 : 1) }))
      .sort((a, b) => a.margin - b.margin)
      .map(({ boxes }) => boxes);
    Object.assign(this, { place: 0, cards: new Map(), first: null });
  },

  enter() {
    this.first = null;
  },

  selected(wholePage) {
    if (!wholePage) return this.queue[this.place] ?? [];
    return this.queue.slice(this.place, this.first + PAGE_CARDS).flat().filter(isOpen);
  },

  advance(wholePage) {
    this.move(wholePage ? this.first + PAGE_CARDS - this.place : 1);
  },

  move(steps) {
    this.place = Math.max(0, Math.min(this.place + steps, this.queue.length - 1));
  },

  onKey(key) {
    const columns = getComputedStyle(byId("cards")).gridTemplateColumns.split(" ").length;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, PageUp: -PAGE_CARDS, PageDown: PAGE_CARDS };
    if (key in steps) this.move(steps[key]);
    else if (key === "Enter" && this.queue.length) photoView.open(this.selected()[0]);
    else return false;
    return true;
  },

  turnTo(first) {
    const cards = new Map();
    this.queue.slice(first, first + 2 * PAGE_CARDS).forEach((boxes, offset) => {
      const card = this.cards.get(first + offset) ?? newCard(boxes);
      card.onclick = () => {
        this.place = first + offset;
        refresh();
      };
      cards.set(first + offset, card);
    });
    Object.assign(this, { first, cards });
    byId("cards").replaceChildren(...[...cards.values()].slice(0, PAGE_CARDS));
    paintCards([...cards.values()], () => this.cards === cards && view === this);
  },

  show() {
    const first = this.place - (this.place % PAGE_CARDS);
    if (first !== this.first) this.turnTo(first);
    for (const [place, card] of this.cards) {
      label(card);
      card.ariaCurrent = place === this.place;
    }
    this.cards.get(this.place)?.scrollIntoView({ block: "nearest" });
    const last = Math.min(first + PAGE_CARDS, this.queue.length);
    byId("page").textContent = last ? `${number(first + 1)} to ${number(last)} of ${number(this.queue.length)}` : "None";
  },
};
