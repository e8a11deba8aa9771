"use strict";

// Search. The index comes as script files, because a page opened from disk may not fetch.
const SHOWN = 200;
const indexes = new Map();

// An index file calls this. A line is a row of tab-separated fields (state, name, group, address and
// perhaps an alias), and a field's first character says how much it shares with the field above it.
window.dossierIndex = (kind, part, text) => {
  const above = ["", "", "", "", ""];
  indexes.get(kind).parts[part - 1] = text.split("\n").map((line) => {
    line.split("\t").forEach((field, i) => {
      above[i] = above[i].slice(0, field.charCodeAt(0) - 35) + field.slice(1);
    });
    const [state, name, group, href, alias] = above;
    const versioned = kind === "packages" || kind === "vulnerabilities";
    const folded = versioned ? fold(`${name.replace(/ (?=\S*$)/, "@")} ${alias} ${state}`) : name.toLowerCase();
    return { state, name, group, href, folded };
  });
};

function fold(text) {
  try {
    return decodeURIComponent(text).toLowerCase();
  } catch {
    return text.toLowerCase();
  }
}

// spellings returns the forms in which a record may hold a word: a package URL may have other
// qualifiers, and pytest's tests/a.py::test_x[a/b] is tests.a.test_x[a/b] in its report.
function spellings(word) {
  const dotted = word.replace(/^[^[]*/, (id) => id.replace(/\.py(?=::|$)/, "").replace(/::|[\\/]/g, ".").replace(/^\.+/, ""));
  const forms = [word.toLowerCase(), fold(word.startsWith("pkg:") ? word.replace(/[?#].*/, "") : word)];
  return [...new Set(/::|\.py$/.test(word) && dotted ? [...forms, dotted.toLowerCase()] : forms)];
}

function load(kind, count) {
  if (!indexes.has(kind)) {
    const index = { parts: [] };
    indexes.set(kind, index);
    const files = Array.from({ length: count }, (_, i) => new Promise((onload, onerror) => {
      document.head.append(element("script", { src: `search-${kind}-${i + 1}.js`, onload, onerror }));
    }));
    index.rows = Promise.all(files).then(() => index.parts.flat());
  }
  return indexes.get(kind).rows;
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const tones = new Map([["failed", "bad"], ["failed, waived", "warn"], ["passed on retry", "warn"],
  ["skipped", "idle"], ["not applicable", "idle"], ["passed", "ok"], ["critical", "bad"], ["high", "bad"]]);

function resultTable(columns, rows) {
  const head = element("tr", {}, ...columns.map((column) => element("th", { scope: "col" }, column)));
  const body = rows.map((row) => element("tr", {},
    element("td", tones.has(row.state) ? { className: tones.get(row.state) } : {}, row.state),
    element("td", {}, row.href ? element("a", { href: row.href }, row.name) : row.name),
    element("td", {}, row.group)));
  return element("div", { className: "scroll" }, element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
}

// The address holds the search, as #q=WORDS&is=STATE, so that it outlasts a reload and can be sent.
function setUpSearch(box) {
  const { group } = box.dataset;
  const [query, filter] = [box.querySelector("input"), box.querySelector("select")];
  const [status, more] = [box.querySelector("[role=status]"), box.querySelector("button")];
  const lists = [...box.querySelectorAll(".results")];
  const loadAll = () => Promise.all(lists.map(({ dataset }) => load(dataset.kind, Number(dataset.parts))));
  const asked = () => query.value.trim() !== "" || Boolean(filter?.value);
  let limit = SHOWN;

  function offer(states) {
    const offered = new Set([...filter.options].map((option) => option.value));
    for (const state of new Set(states)) {
      if (!offered.has(state)) filter.append(new Option(state, state));
    }
  }

  async function update() {
    if (asked()) status.textContent = "Searching…";
    let loaded = [];
    try {
      if (asked()) loaded = await loadAll();
    } catch {
      status.textContent = "The search index did not load. Open the whole record, not a copy of this page.";
      return;
    }
    const words = query.value.split(/\s+/).filter(Boolean).map(spellings);
    const wanted = filter?.value;
    const matches = (row) => (!wanted || row.state === wanted || wanted === "failed" && row.state === "failed, waived") &&
      (!group || row.group === group) && words.every((forms) => forms.some((form) => row.folded.includes(form)));
    const found = lists.map((_, i) => asked() ? loaded[i]?.filter(matches) ?? [] : []);
    lists.forEach((list, i) => list.replaceChildren(...(found[i].length ? [resultTable(list.dataset.columns.split(","), found[i].slice(0, limit))] : [])));
    box.classList.toggle("active", asked());
    more.hidden = found.every((rows) => rows.length <= limit);
    const count = found.reduce((sum, rows) => sum + rows.length, 0);
    const total = `${count.toLocaleString("en")} ${count === 1 ? "match" : "matches"}`;
    status.textContent = !asked() ? "" : more.hidden ? total : `${total}; the first ${limit.toLocaleString("en")} are shown`;
  }

  function restore() {
    const address = new URLSearchParams(location.hash.slice(1));
    query.value = address.get("q") ?? "";
    if (filter) {
      offer([address.get("is") ?? ""]);
      filter.value = address.get("is") ?? "";
    }
    if (asked()) box.scrollIntoView({ block: "nearest" });
    update();
  }

  box.addEventListener("input", () => {
    const address = new URLSearchParams([["q", query.value], ["is", filter?.value]].filter(([, value]) => value));
    history.replaceState(null, "", asked() ? `#${address}` : location.pathname + location.search);
    limit = SHOWN;
    update();
  });
  more.addEventListener("click", () => { limit += 5 * SHOWN; update(); });
  for (const event of ["pointerenter", "focus"]) {
    filter?.addEventListener(event, () => loadAll().then(([rows]) => offer(rows.map((row) => row.state)), update), { once: true });
  }
  box.hidden = false;
  window.addEventListener("hashchange", restore);
  window.addEventListener("pageshow", restore);
}

document.querySelectorAll(".search").forEach(setUpSearch);

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  const query = document.querySelector(".search input");
  if (query) query.focus();
  else document.querySelector("nav a[href$='search.html']").click();
});
if (location.pathname.endsWith("/search.html")) document.querySelector(".search input").focus();

// A click on a line's number makes the address lead to that line.
document.querySelector(".lines")?.addEventListener("click", (event) => {
  if (event.target.matches("li[id]") && event.offsetX < 0) location.hash = event.target.id;
});

window.addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach((details) => { details.open = true; });
});
