"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function setUpLists(lists) {
  const items = lists.flatMap((list) => [...list.children]);
  const texts = new Map(items.map((item) => [item, item.textContent.toLowerCase()]));
  const names = new Map(items.map((item) => [item, item.querySelector(".name").textContent]));
  const collator = new Intl.Collator(undefined, { numeric: true });
  const bars = all(".histogram button");

  function filter() {
    const wanted = byId("search").value.trim().toLowerCase();
    const low = Number(byId("low")?.value || 0);
    const high = Number(byId("high")?.value || 1);
    const bar = bars.find((button) => button.getAttribute("aria-pressed") === "true")?.dataset.bar;
    const fits = ({ dataset }) => dataset.jaccard >= low && dataset.jaccard <= high && (!bar || dataset.bar === bar);
    let shown = 0;
    for (const item of items) {
      const pairs = all(".pair", item);
      for (const pair of pairs) pair.hidden = !fits(pair);
      const rows = pairs.length ? pairs.filter((pair) => !pair.hidden).length : 1;
      item.hidden = rows === 0 || !texts.get(item).includes(wanted);
      if (!item.hidden) shown += rows;
    }
    byId("count").textContent = shown.toLocaleString("en");
  }

  function sort() {
    const key = byId("sort").value;
    const byName = (a, b) => collator.compare(names.get(a), names.get(b));
    const order = key === "name" ? byName : (a, b) => a.dataset[key] - b.dataset[key];
    for (const list of lists) list.replaceChildren(...[...list.children].sort(order));
  }

  function choose(chosen) {
    for (const bar of bars) {
      bar.setAttribute("aria-pressed", bar === chosen && bar.getAttribute("aria-pressed") === "false");
    }
    for (const input of all(".controls input")) input.value = input.defaultValue;
    filter();
  }

  function expand() {
    const shown = items.filter((item) => !item.hidden);
    const open = shown.some((item) => !item.open);
    for (const item of shown) item.open = open;
  }

  for (const input of all(".controls input")) input.addEventListener("input", filter);
  for (const bar of bars) bar.addEventListener("click", () => choose(bar));
  byId("sort").addEventListener("change", sort);
  byId("expand")?.addEventListener("click", expand);
  // After Back, a browser fills in the controls again once the script has run, and fires no event.
  addEventListener("pageshow", () =>
    setTimeout(() => {
      if (byId("sort").selectedIndex) sort();
      filter();
    }),
  );
  filter();
}

if (byId("search")) setUpLists(all(".items"));
