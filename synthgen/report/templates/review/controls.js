// The keys, the buttons and the live count.

const VIEWS = { crops: cropsView, photo: photoView, map: mapView };
const VERDICTS = { a: "accepted", r: "rejected", Delete: "rejected", u: undefined };
const SPECIES_KEYS = 9;
let view = cropsView;
let listedSpecies = 0;

function number(value) {
  return value.toLocaleString("en");
}

function switchTo(name) {
  view = VIEWS[name];
  for (const button of document.querySelectorAll("[data-view]")) {
    button.ariaCurrent = button.dataset.view === name;
    byId(button.dataset.view).hidden = button.dataset.view !== name;
  }
  view.enter();
  refresh();
}

function refresh() {
  const counts = new Map();
  let [total, decided, checked] = [0, 0, 0];
  for (const image of images) {
    if (image.checked) checked++;
    for (const box of image.boxes) {
      if (box.verdict) decided++;
      if (!isCounted(box)) continue;
      total++;
      counts.set(box.species, (counts.get(box.species) ?? 0) + 1);
    }
  }
  const commonest = [...counts].sort((a, b) => b[1] - a[1]);
  byId("count").textContent = number(total);
  byId("by-species").textContent = commonest.map(([name, count]) => `${name} ${number(count)}`).join(" · ") || "No animal";
  byId("individuals").textContent = number(mapView.individuals.filter(({ boxes }) => boxes.some(isCounted)).length);
  byId("progress").textContent = `Boxes decided: ${number(decided)}\nImages checked: ${number(checked)}`;
  byId("threshold-shown").textContent = threshold.toFixed(2);
  if (listedSpecies !== species.length) listSpecies();
  view.show();
}

function listSpecies() {
  const options = (names) => names.map((name) => new Option(name, name));
  if (!listedSpecies) byId("only-species").append(new Option("Every species", ""));
  for (const id of ["only-species", "new-species", "names"]) byId(id).append(...options(species.slice(listedSpecies)));
  listedSpecies = species.length;
  listSpeciesKeys();
}

// The commonest species get the number keys. A new name takes the last key if none is free.
const keyedSpecies = [];
function listSpeciesKeys() {
  if (!keyedSpecies.length) {
    const counts = new Map(species.map((name) => [name, 0]));
    for (const image of images) for (const box of image.boxes) if (isCounted(box)) counts.set(box.species, counts.get(box.species) + 1);
    keyedSpecies.push(...species.toSorted((a, b) => counts.get(b) - counts.get(a)).slice(0, SPECIES_KEYS));
    byId("new-species").value = keyedSpecies[0];
  }
  const buttons = keyedSpecies.map((name, place) => {
    const button = element("button", `${name} `, { title: `Accept as ${name}` });
    button.append(element("kbd", place + 1));
    button.dataset.key = place + 1;
    return button;
  });
  byId("species-keys").replaceChildren(...buttons);
}

function decideSelected(verdict, name, wholePage) {
  decide(view.selected(wholePage), verdict, name);
  if (name) byId("new-species").value = name;
  if (verdict) view.advance(wholePage);
}

function askForName(wholePage) {
  if (!view.selected(wholePage).length) return;
  byId("name").value = "";
  byId("naming").onsubmit = () => {
    const name = speciesNamed(byId("name").value);
    if (!name) return;
    if (!keyedSpecies.includes(name)) keyedSpecies[Math.min(keyedSpecies.length, SPECIES_KEYS - 1)] = name;
    listSpecies();
    decideSelected("accepted", name, wholePage);
    refresh();
  };
  byId("naming").showModal();
}

// Whether the key means anything here.
function press(key, withShift) {
  const named = /^[1-9]$/.test(key) && keyedSpecies[key - 1];
  if (key in VERDICTS) decideSelected(VERDICTS[key], undefined, withShift && key !== "u");
  else if (named) decideSelected("accepted", named, false);
  else if (key === "n") askForName(withShift);
  else if (key === "z") undo();
  else if (key === "s") saveReview();
  else if (!view.onKey(key)) return false;
  refresh();
  return true;
}

function sortCrops() {
  cropsView.sort();
  refresh();
}

document.onkeydown = (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const isTyping = byId("naming").open || event.target === byId("photo-number");
  const isControls = event.target.matches("button, select, input") && (event.key.length > 1 || event.target.matches("select"));
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "s");
  if (!isTyping && !isControls && !isBrowsers && press(key, event.shiftKey)) event.preventDefault();
};

// A control that was used with the mouse gives the keys back.
document.onclick = (event) => {
  const control = event.target.closest("button, #threshold");
  if (!control || byId("naming").contains(control)) return;
  if (event.detail) control.blur();
  if (control.dataset.view) switchTo(control.dataset.view);
  if (control.dataset.key) press(control.dataset.key, event.shiftKey);
};
document.onchange = (event) => event.target.matches("select, #photo-number") && event.target.blur();

byId("page-before").onclick = () => press("PageUp");
byId("page-after").onclick = () => press("PageDown");
byId("show").onchange = byId("only-species").onchange = byId("threshold").onchange = sortCrops;
byId("photo-number").onchange = (event) => photoView.turnTo(Math.round(event.target.valueAsNumber || 1) - 1);
byId("threshold").value = threshold;
byId("threshold").oninput = (event) => {
  setThreshold(Math.max(event.target.valueAsNumber, settings.lowest_score));
  event.target.value = threshold;
  refresh();
};

byId("image-count").textContent = `${number(images.length)} ${images.length === 1 ? "image" : "images"}`;
byId("individuals-of").textContent = `of the map's ${number(mapView.individuals.length)} animals`;
byId("on-map").hidden = document.querySelector('[data-view="map"]').hidden = !survey;
document.querySelector('[data-view="photo"]').hidden = !images.length;
cropsView.sort();
switchTo("crops");
