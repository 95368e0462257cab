"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function setUpList(list) {
  const items = [...list.children];
  const texts = new Map(items.map((item) => [item, item.textContent.toLowerCase()]));
  const names = new Map(items.map((item) => [item, item.querySelector(".name").textContent]));
  const collator = new Intl.Collator(undefined, { numeric: true });

  function filter() {
    const wanted = byId("search").value.trim().toLowerCase();
    const low = Number(byId("low")?.value || 0);
    const high = Number(byId("high")?.value || 1);
    for (const item of items) {
      const pairs = all(".pair", item);
      for (const pair of pairs) pair.hidden = pair.dataset.jaccard < low || pair.dataset.jaccard > high;
      item.hidden = !texts.get(item).includes(wanted) || (pairs.length > 0 && pairs.every((pair) => pair.hidden));
    }
    byId("count").textContent = items.filter((item) => !item.hidden).length;
  }

  function sort() {
    const key = byId("sort").value;
    const byName = (a, b) => collator.compare(names.get(a), names.get(b));
    list.replaceChildren(...items.sort(key === "name" ? byName : (a, b) => a.dataset[key] - b.dataset[key]));
  }

  for (const input of all(".controls input")) input.addEventListener("input", filter);
  byId("sort").addEventListener("change", sort);
  byId("expand")?.addEventListener("click", () => {
    const shown = items.filter((item) => !item.hidden);
    const open = shown.some((item) => !item.open);
    for (const item of shown) item.open = open;
  });
  for (const bar of all(".histogram button")) {
    bar.addEventListener("click", () => {
      byId("low").value = bar.dataset.low;
      byId("high").value = bar.dataset.high;
      filter();
    });
  }
  filter();
}

function showSource(event) {
  const number = event.target.closest("[data-passage]")?.dataset.passage;
  if (number === undefined || (event.type === "keydown" && event.key !== "Enter")) return;
  for (const span of all("article span")) span.classList.toggle("chosen", span.dataset.passage === number);
  byId("viewer").replaceChildren(byId("passage" + number).querySelector(".side:last-child").cloneNode(true));
  byId("viewer").parentElement.scrollTop = 0;
}

if (byId("items")) setUpList(byId("items"));
if (byId("viewer")) for (const type of ["click", "keydown"]) document.addEventListener(type, showSource);
