"use strict";
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Verifier is one worker. Ending it is the only way to stop a verification that is under way.
class Verifier {
  #worker = new Worker(URL.createObjectURL(new Blob([byId("worker").textContent], { type: "text/javascript" })));
  #waiting = new Map();
  #calls = 0;
  #stopped;

  constructor() {
    this.#worker.onerror = (event) => this.end(event.message || "this browser would not start it");
    this.#worker.onmessage = ({ data }) => {
      if (data.stopped) return this.end(data.stopped);
      if ("progress" in data) return showProgress(data.progress);
      const { resolve, reject } = this.#waiting.get(data.id);
      this.#waiting.delete(data.id);
      "error" in data ? reject(new Error(data.error)) : resolve(data.value);
    };
    this.call("start", { text: byId("program").textContent, size: Number(byId("program").dataset.size) }).then(
      (generator) => (byId("generator").textContent = `This verifier is ${generator}.`), (error) => this.end(error.message));
  }

  get ended() { return Boolean(this.#stopped); }

  call(call, argument) {
    return new Promise((resolve, reject) => {
      if (this.#stopped) return reject(this.#stopped);
      this.#waiting.set(++this.#calls, { resolve, reject });
      this.#worker.postMessage({ id: this.#calls, call, argument });
    });
  }

  end(why) {
    this.#stopped ??= new Error(`The verifier stopped: ${why}. Use a current browser, or the dossier command.`);
    this.#worker.terminate();
    for (const { reject } of this.#waiting.values()) reject(this.#stopped);
  }
}

let verifier, turn = 0, busy = false;

function showProgress(part) {
  byId("step").textContent = part < 1 ? "Reading and hashing the files…" : "Checking the signatures, judging and rendering again…";
  part < 1 ? (byId("progress").value = part) : byId("progress").removeAttribute("value");
}

async function check() {
  const mine = ++turn;
  // An answer about other inputs must not stand for a moment.
  byId("result").replaceChildren();
  delete byId("result").dataset.result;
  delete byId("result").dataset.accepted;
  byId("reading").hidden = byId("working").hidden = true;
  if (busy) verifier?.end("the inputs changed");
  busy = false;
  const request = {
    record: byId("record").files[0], anchors: [...byId("anchor").files], notices: [...byId("notices").files],
    digest: byId("digest").value.trim(), withheld: byId("withheld").checked,
  };
  if (!request.record || (request.anchors.length === 0 && !request.digest)) return;

  busy = true;
  byId("working").hidden = false;
  showProgress(0);
  let answer;
  try {
    if (!verifier || verifier.ended) verifier = new Verifier();
    answer = await verifier.call("verify", request);
  } catch (error) {
    answer = { result: "error", headline: "The record could not be checked.", notes: [error.message] };
  }
  if (mine !== turn) return;
  busy = false;
  byId("working").hidden = true;
  showAnswer(answer);
  if (answer.verification?.authentic) showPage("index.html");
}

function showAnswer(answer) {
  const result = byId("result"), found = answer.verification;
  const list = (items) => element("ul", {}, ...items.map((item) => element("li", {}, item)));
  const part = (heading, items) => items?.length && result.append(element("h3", {}, heading), list(items));
  const folded = (heading, ...content) => result.append(element("details", {}, element("summary", {}, heading), ...content));

  const verdict = element("div", { className: answer.accepted ? "verdict accepted" : "verdict" }, element("h2", {}, answer.headline));
  if (answer.notes?.length) verdict.append(list(answer.notes));
  if (answer.fix) verdict.append(element("p", {}, `What to do: ${answer.fix}.`));
  result.append(verdict);
  if (found?.authentic) {
    part("Who signed", found.signers.length ? found.signers.map((s) => `${s.name || "The holder of the key"}, ${s.key_id}`) : ["No signature was checked: only the digest ties this record to anyone."]);
  }
  part("The fingerprint of each key that you chose. Compare it with the one that the signer published", answer.fingerprints);
  if (found?.authentic) {
    if (found.claim) {
      result.append(element("h3", {}, "What it claims"), element("p", {}, found.claim.headline));
      folded("The whole claim, with its gaps", element("p", { className: "claim" }, found.claim.text));
    }
    part("What this does not show (the flags are those of the dossier command)", found.not_established);
    folded("What was checked", list([...found.established, `The evidence root is ${found.evidence_root}.`, `The record digest is ${found.record_digest}.`]));
  }
  Object.assign(result.dataset, { result: answer.result, accepted: Boolean(answer.accepted) });
}

byId("hosted").hidden = location.protocol === "file:";
byId("inputs").onsubmit = (event) => event.preventDefault();
byId("inputs").onchange = (event) => event.target.id !== "digest" && check();
byId("digest").oninput = check;
try {
  verifier = new Verifier(); // it compiles while the reader looks for the files
} catch {
  // check tries again, and reports why it cannot
}
