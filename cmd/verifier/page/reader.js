
// The record's pages are shown in a frame that runs no script. This page follows their links for them.
const recordBase = "https://record.invalid/";
const pictures = { png: "image/png", jpg: "image/jpeg", jpeg: "image/jpeg", gif: "image/gif", webp: "image/webp" };
let shownPage = "";

const addressOf = (path) => recordBase + path.split("/").map(encodeURIComponent).join("/");
const isPage = (path) => path === "index.html" || /^pages\/.*\.html$/.test(path);

// placeOf returns where a link on the page at path leads in the record, or nothing if it leads outside.
function placeOf(link, path) {
  try {
    const url = new URL(link, addressOf(path));
    if (url.href.startsWith(recordBase)) return { path: decodeURIComponent(url.pathname.slice(1)), id: decodeURIComponent(url.hash.slice(1)) };
  } catch {
    // it is no address
  }
}

async function openFile(path) {
  return path && verifier.call("open", path).catch(() => null);
}

// inline puts a page's styles and pictures into it, since the frame may load nothing. The page's own
// policy would refuse them there, and goes: the frame has this page's.
async function inline(page, path) {
  page.querySelectorAll("script, base, meta[http-equiv], link:not([rel=stylesheet])").forEach((node) => node.remove());
  for (const link of page.querySelectorAll("link")) {
    const bytes = await openFile(placeOf(link.getAttribute("href"), path)?.path);
    link.replaceWith(element("style", {}, bytes ? new TextDecoder().decode(bytes).replaceAll("<", "\\3c ") : ""));
  }
  for (const image of page.querySelectorAll("img[src]")) {
    const place = placeOf(image.getAttribute("src"), path), bytes = await openFile(place?.path);
    if (!bytes) continue;
    const reader = new FileReader(), type = pictures[place.path.split(".").pop().toLowerCase()] ?? "image/png";
    await new Promise((resolve) => { reader.onloadend = resolve; reader.readAsDataURL(new Blob([bytes], { type })); });
    image.setAttribute("src", reader.result);
  }
}

const scrollFrame = (frame, id) => frame.contentWindow.location.replace("about:srcdoc#" + encodeURIComponent(id));

async function showPage(path, id) {
  const mine = turn, frame = byId("pages");
  if (path === shownPage && id && !byId("reading").hidden) return scrollFrame(frame, id);
  const bytes = await openFile(path);
  byId("missing").textContent = bytes ? "" : `${path} is not in this copy of the record.`;
  if (!bytes) return;
  const page = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "text/html");
  await inline(page, path);
  if (mine !== turn) return;
  // A new frame adds nothing to the history, so Back goes by this page's address alone.
  const next = Object.assign(frame.cloneNode(), { srcdoc: "<!doctype html>" + page.documentElement.outerHTML });
  next.onload = () => {
    next.onload = null;
    next.contentDocument.addEventListener("click", follow);
    if (id) scrollFrame(next, id);
  };
  shownPage = path;
  byId("reading").hidden = false;
  frame.replaceWith(next);
}

async function follow(event) {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  const place = placeOf(link.getAttribute("href"), shownPage);
  if (!place) {
    byId("missing").textContent = `That link leads outside the record, to ${link.getAttribute("href")}`;
  } else if (isPage(place.path)) {
    const hash = "#" + new URLSearchParams({ read: place.path, at: place.id });
    hash === location.hash ? showPage(place.path, place.id) : (location.hash = hash);
  } else {
    save(place.path);
  }
}

async function save(path) {
  const bytes = await openFile(path);
  byId("missing").textContent = bytes ? "" : `${path} is not in this copy of the record.`;
  if (!bytes) return;
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  element("a", { href, download: path.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

onhashchange = () => {
  const asked = new URLSearchParams(location.hash.slice(1)), path = asked.get("read") ?? "index.html";
  if (!byId("reading").hidden && isPage(path)) showPage(path, asked.get("at"));
};
