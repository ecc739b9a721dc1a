// The detections, what has been decided about them, and keeping that: in the browser, and as a file.

const byId = (id) => document.getElementById(id);
const { settings, survey, sources } = JSON.parse(byId("data").textContent);
const species = [...settings.species];
const undoSteps = [];
const thresholdKey = `synthgen threshold ${settings.threshold} ${settings.run} ${settings.input}`;
const remembered = readMemory();
let threshold = Number(remembered.get(thresholdKey) ?? settings.threshold);

const images = sources.flatMap(([source, frames]) => frames.map((frame) => Object.assign(frame, source)));
images.forEach((image, number) => {
  image.number = number;
  image.detected = image.rows.map(([row, bbox, score, detectedAs]) => ({ image, row, bbox, score, detectedAs }));
  const recounted = image.review ?? { checked: false, changed_ms: 0, decisions: [] };
  const local = JSON.parse(remembered.get(memoryKey(image)) ?? "null");
  restore(image, local && local.changed_ms > recounted.changed_ms ? local : recounted);
  image.isReviewed = Boolean(image.review || local);
});

function readMemory() {
  try {
    return new Map(Object.entries(localStorage));
  } catch {
    return new Map(); // the first decision then says that nothing can be remembered
  }
}

function remember(key, text) {
  try {
    localStorage.setItem(key, text);
  } catch {
    notify("This browser cannot remember more decisions. Save the review before you close or reload the page.");
  }
}

function memoryKey(image) {
  return `synthgen ${image.picture} ${image.detections}`;
}

function notify(text) {
  byId("notice").textContent = text;
  byId("notice").hidden = !text;
}

function restore(image, { checked, changed_ms, decisions }) {
  const byRow = new Map(decisions.map((decision) => [decision.row, decision]));
  for (const box of image.detected) {
    box.verdict = byRow.get(box.row)?.verdict;
    box.species = byRow.get(box.row)?.species ?? box.detectedAs;
  }
  const added = decisions.filter((decision) => decision.verdict === "added");
  image.boxes = [...image.detected, ...added.map((decision) => addedBox(image, decision.bbox, decision.species))];
  Object.assign(image, { checked, changed_ms });
  for (const decision of decisions) if (!species.includes(decision.species)) species.push(decision.species);
}

function addedBox(image, bbox, name) {
  return { image, bbox, score: 1, species: name, verdict: "added" };
}

// The browser's memory is small, so it gets only the boxes that the page does not hold.
function reviewOf(image, withAllBoxes = false) {
  const decisions = image.boxes
    .filter((box) => box.verdict)
    .map(({ verdict, species, row, bbox }) => ({
      verdict,
      species,
      row,
      bbox: withAllBoxes || verdict === "added" ? bbox : undefined,
    }));
  return { checked: image.checked, changed_ms: image.changed_ms, decisions };
}

// One of the colours in the style sheet. `synthgen recount` counts by the same rule.
function stateOf(box) {
  return box.verdict ?? (!box.image.checked && box.score >= threshold ? "counted" : "uncounted");
}

function isCounted(box) {
  const state = stateOf(box);
  return state !== "rejected" && state !== "uncounted";
}

function isOpen(box) {
  return !box.verdict && !box.image.checked;
}

function setThreshold(score) {
  threshold = score;
  remember(thresholdKey, String(score));
}

function change(touched, edit) {
  const before = [...new Set(touched)].map((image) => [image, reviewOf(image)]);
  if (!before.length) return;
  undoSteps.push(before);
  edit();
  for (const [image, earlier] of before) keep(image, earlier.changed_ms);
}

function keep(image, earlier_ms) {
  image.changed_ms = Math.max(Date.now(), earlier_ms + 1); // the last reviewer's clock may have been ahead
  image.isReviewed = true;
  remember(memoryKey(image), JSON.stringify(reviewOf(image)));
}

function undo() {
  for (const [image, review] of undoSteps.pop() ?? []) {
    const latest_ms = image.changed_ms;
    restore(image, review);
    keep(image, latest_ms);
  }
}

// With no verdict, the boxes are the model's again. An added one that is not accepted is removed.
function decide(boxes, verdict, name) {
  change(boxes.map((box) => box.image), () => {
    for (const box of boxes) {
      if (box.verdict !== "added") box.verdict = verdict;
      else if (verdict !== "accepted") box.image.boxes = box.image.boxes.filter((other) => other !== box);
      box.species = name ?? (verdict === "accepted" ? box.species : (box.detectedAs ?? box.species));
      if (!verdict) box.image.checked = false;
    }
  });
}

function add(image, bbox, name) {
  const SAME_ANIMAL_IOU = 0.5;
  const box = addedBox(image, bbox, name);
  change([image], () => {
    // At a lower threshold, a weak detection of the same animal would count it twice.
    for (const other of image.boxes) {
      if (stateOf(other) === "uncounted" && overlap(other.bbox, bbox) >= SAME_ANIMAL_IOU) other.verdict = "rejected";
    }
    image.boxes.push(box);
  });
  return box;
}

function overlap([x, y, width, height], [otherX, otherY, otherWidth, otherHeight]) {
  const across = Math.max(0, Math.min(x + width, otherX + otherWidth) - Math.max(x, otherX));
  const down = Math.max(0, Math.min(y + height, otherY + otherHeight) - Math.max(y, otherY));
  return (across * down) / (width * height + otherWidth * otherHeight - across * down);
}

function setChecked(image, checked) {
  change([image], () => {
    for (const box of image.boxes) if (checked && stateOf(box) === "counted") box.verdict = "accepted";
    image.checked = checked;
  });
}

// A name that differs only in letter case from a known one is that one.
function speciesNamed(text) {
  const name = text.trim().toWellFormed();
  const known = species.find((other) => other.toLowerCase() === name.toLowerCase());
  if (name && !known) species.push(name);
  return known ?? name;
}

function saveReview() {
  const reviewed = images
    .filter((image) => image.isReviewed)
    .map((image) => {
      const { name, frame, picture, detections } = image;
      return { image: name, frame, picture, detections, ...reviewOf(image, true) };
    });
  const review = { format_version: settings.format_version, run: settings.run, threshold, images: reviewed };
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(review)], { type: "application/json" }));
  link.download = "review.json";
  link.click();
  notify("The browser is saving review.json. To correct the counts, run: synthgen recount DIR --review review.json");
}
