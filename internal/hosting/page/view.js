"use strict";

// Keeps the address on the page that the frame shows, so that it outlasts a reload and can be sent.
const frame = document.querySelector("iframe");
const { record, view } = frame.dataset;

function follow() {
  const inner = frame.contentWindow.location;
  if (!inner.pathname.startsWith(record)) return;
  const at = inner.hash ? `?${new URLSearchParams({ at: inner.hash.slice(1) })}` : "";
  history.replaceState(null, "", view + inner.pathname.slice(record.length).replace(/^index\.html$/, "") + at);
}

function watch() {
  if (!record || !frame.contentDocument) return; // raw evidence is sandboxed, and so is a page opened from disk
  document.title = frame.contentDocument.title || document.title;
  for (const event of ["hashchange", "input"]) frame.contentWindow.addEventListener(event, follow);
  follow();
}

frame.addEventListener("load", watch);
watch();

// A frame prints only what it shows.
window.addEventListener("beforeprint", () => {
  if (frame.contentDocument) frame.style.height = `${frame.contentDocument.documentElement.scrollHeight}px`;
});
window.addEventListener("afterprint", () => frame.removeAttribute("style"));
