"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

// Offsets count code points, as the library does.
function* characters(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    let at = 0;
    for (const character of walker.currentNode.data) yield [walker.currentNode, at, (at += character.length)];
  }
}

function rangeOf([node, start, end]) {
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  return range;
}

/** The offset in the paper of the line and column that were clicked, or of the stretch's start. */
function offsetAt(span, point) {
  const places = point ? [...characters(span)] : [];
  let [low, high] = [0, places.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    const box = rangeOf(places[middle]).getBoundingClientRect();
    if (box.bottom < point.y || (box.top <= point.y && box.right < point.x)) low = middle + 1;
    else high = middle;
  }
  return Number(span.dataset.start) + low;
}

function counterpart(anchors, offset, side = 0) {
  const anchor = anchors.findLast((each) => each[side] <= offset) ?? anchors[0];
  return anchor[1 - side] + Math.max(0, offset - anchor[side]);
}

/** Scroll `pane` so that a place in `element` lies `below` its top, and highlight the place. */
function bringUp(pane, element, offset, below) {
  const places = [...characters(element)];
  const at = (index) => places[clamp(index, 0, places.length - 1)];
  const range = rangeOf(at(offset));
  pane.scrollTop += range.getBoundingClientRect().top - pane.getBoundingClientRect().top - below;
  range.setEnd(at(offset + 12)[0], at(offset + 12)[2]);
  CSS.highlights?.set("place", new Highlight(range));
}

function choose(number) {
  for (const span of all("article [data-passage]")) span.classList.toggle("chosen", span.dataset.passage === number);
}

function onChoice(show) {
  document.addEventListener("click", (event) => {
    const target = event.target.closest("[data-passage]");
    if (!target) return;
    event.preventDefault();
    show(target, event.detail && target.dataset.start ? { x: event.clientX, y: event.clientY } : null);
  });
  document.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || !event.target.matches("article [data-passage]")) return;
    event.preventDefault();
    show(event.target, null);
  });
}

function setUpViewer(viewer) {
  let origin = null;

  /** Beside the place where there is room, and else under it. */
  function place(y) {
    const column = document.querySelector("aside").getBoundingClientRect();
    const isBeside = column.left > document.querySelector("article").getBoundingClientRect().right;
    viewer.classList.toggle("beside", isBeside);
    viewer.style.cssText = isBeside ? `left:${column.left}px;width:${column.width}px` : "";
    const room = innerHeight - viewer.offsetHeight;
    if (isBeside) viewer.style.top = `${clamp(y - 100, 8, room - 8)}px`;
    else if (y > room - 50) scrollBy(0, y - room + 70);
  }

  function sourceOf(pair) {
    const text = document.createElement("div");
    text.className = "text";
    for (const row of all(".sides:not(.heads)", pair)) {
      const part = text.appendChild(row.lastElementChild.cloneNode(true));
      part.className = row.className.replace("sides", "part");
    }
    return text;
  }

  function show(target, point) {
    const number = target.dataset.passage;
    const pair = byId("passage" + number);
    origin = target.dataset.start ? target : (byId("at" + number) ?? pair);
    const top = () => origin.getClientRects()[0].top;
    if (!point && (top() < 0 || top() > innerHeight - 40)) scrollBy(0, top() - innerHeight / 4);
    choose(number);
    viewer.lastElementChild.replaceChildren(pair.querySelector("h4:last-child").cloneNode(true), sourceOf(pair));
    viewer.hidden = false;
    const offset = origin.dataset.start ? offsetAt(origin, point) : 0;
    place(point ? point.y : top());
    const text = viewer.querySelector(".text");
    bringUp(text, text, counterpart(JSON.parse(pair.dataset.anchors), offset), 50);
    viewer.focus({ preventScroll: true });
  }

  function close() {
    if (viewer.hidden) return;
    viewer.hidden = true;
    choose(null);
    origin.focus({ preventScroll: true });
  }

  onChoice(show);
  byId("close").addEventListener("click", close);
  document.addEventListener("keydown", (event) => event.key === "Escape" && close());
  // Tab leaves the viewer for the passage after the one that opened it.
  viewer.addEventListener("keydown", (event) => {
    if (event.key === "Tab" && document.activeElement === (event.shiftKey ? viewer : viewer.querySelector(".dismiss"))) close();
  });
  addEventListener("resize", () => viewer.hidden || place(0));
}

function setUpDismissing() {
  const pairs = all(".passages .pair");
  const numberOf = (pair) => pair.id.replace("passage", "");
  const figures = ["copied", "reworded"].filter((kind) => byId(`figure-${kind}`));
  const atFirst = Object.fromEntries(figures.map((kind) => [kind, byId(`figure-${kind}`).textContent]));
  const dismissed = new Set(history.state ?? []);

  function shareOf(kept, kind) {
    let [tokens, done] = [0, 0];
    for (const [start, end] of kept.flatMap((pair) => JSON.parse(pair.dataset.credited)[kind]).sort((a, b) => a[0] - b[0])) {
      tokens += Math.max(0, end - Math.max(start, done));
      done = Math.max(done, end);
    }
    const share = tokens / document.querySelector(".figures").dataset.tokens;
    return `${(100 * (share > 0 && share < 1 ? clamp(share, 0.001, 0.999) : share)).toFixed(1)}%`;
  }

  function described(pair, isWhole) {
    const item = document.createElement("li");
    const words = [...pair.querySelector(".text").textContent];
    const excerpt = isWhole ? "" : `: “${words.slice(0, 80).join("")}${words.length > 80 ? "…" : ""}”`;
    item.textContent = `[${pair.dataset.source}] ${pair.querySelector("bdi").textContent}${excerpt}`;
    return item;
  }

  function update() {
    const gone = new Set(pairs.filter((pair) => dismissed.has(numberOf(pair))));
    const left = new Set(pairs.filter((pair) => !gone.has(pair)).map((pair) => pair.dataset.source));
    for (const pair of pairs) pair.classList.toggle("dismissed", gone.has(pair));
    for (const each of all("[data-passage]")) each.classList.toggle("dismissed", dismissed.has(each.dataset.passage));
    for (const each of all(".sources li")) each.classList.toggle("dismissed", !left.has(each.dataset.source));
    for (const button of all(".dismiss")) {
      const { single, whole } = button.dataset;
      button.setAttribute("aria-pressed", whole ? !left.has(whole) : dismissed.has(single));
    }
    const items = new Map();
    for (const pair of gone) {
      const isWhole = !left.has(pair.dataset.source);
      items.set(isWhole ? pair.dataset.source : pair.id, described(pair, isWhole));
    }
    byId("dismissed").querySelector("ul").replaceChildren(...items.values());
    byId("dismissed").hidden = !gone.size;
    const kept = pairs.filter((pair) => !gone.has(pair));
    for (const kind of figures) byId(`figure-${kind}`).textContent = gone.size ? shareOf(kept, kind) : atFirst[kind];
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".dismiss");
    if (!button) return;
    const { single, whole } = button.dataset;
    const numbers = whole ? pairs.filter((pair) => pair.dataset.source === whole).map(numberOf) : [single];
    const restores = button.getAttribute("aria-pressed") === "true";
    for (const number of numbers) restores ? dismissed.delete(number) : dismissed.add(number);
    history.replaceState([...dismissed], ""); // so that it outlasts a reload and Back
    update();
  });
  update();
}

function setUpPanes(both) {
  const panes = all("article", both);
  const anchors = JSON.parse(both.dataset.anchors);

  function show(span, point) {
    const side = panes.indexOf(span.closest("article"));
    const { passage } = span.dataset;
    const offset = counterpart(anchors[passage], offsetAt(span, point), side);
    const y = point ? point.y : span.getClientRects()[0].top;
    choose(passage);
    bringUp(panes[1 - side], panes[1 - side], offset, y - panes[side].getBoundingClientRect().top - 10);
  }

  onChoice(show);
  if (byId("left0")) {
    bringUp(panes[0], byId("left0"), 0, 40);
    show(byId("left0"), null);
  }
}

if (byId("viewer")) {
  setUpViewer(byId("viewer"));
  setUpDismissing();
} else setUpPanes(document.querySelector(".panes"));
