
// The verifier runs here, so that the page stays responsive and a file can be read in parts.
const maxSmallFile = 1 << 20;
const reader = new FileReaderSync();
const bytesOf = (blob) => new Uint8Array(reader.readAsArrayBuffer(blob));

// fromText undoes asText in text.go.
function fromText(text, size) {
  const bytes = new Uint8Array(size), reserved = [0, 13, 60];
  let bits = 0, count = 0, filled = 0;
  const add = (group) => {
    bits = ((bits << 7) | group) & 0x7fff;
    if ((count += 7) >= 8) bytes[filled++] = bits >> (count -= 8);
  };
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 127) add(reserved[(code >> 7) - 2]);
    add(code & 127);
  }
  return bytes;
}

async function start({ text, size }) {
  const stream = new Blob([fromText(text, size)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(new Response(stream, { headers: { "Content-Type": "application/wasm" } }), go.importObject);
  go.run(instance).finally(() => postMessage({ stopped: "it ran out of memory, or met a fault of its own" }));
  return dossier.generator;
}

function small(file) {
  if (file.size > maxSmallFile) throw new Error(`${file.name} is larger than 1 MiB, so it is not a key, a trust file or a notice`);
  return { name: file.name, bytes: bytesOf(file) };
}

async function verify({ record, anchors, notices, digest, withheld }) {
  const seen = new Set();
  let done = 0;
  const read = (start, end) => {
    try {
      if (!seen.has(start)) postMessage({ progress: (done += end - start) / record.size });
      seen.add(start);
      return bytesOf(record.slice(start, end));
    } catch (error) {
      return error.message;
    }
  };
  const request = { name: record.name, size: record.size, read, anchors: anchors.map(small), notices: notices.map(small), digest, withheld };
  return JSON.parse(await new Promise((resolve) => dossier.verify(request, resolve)));
}

const calls = { start, verify, open: (path) => new Promise((resolve) => dossier.open(path, resolve)) };

// One call at a time: the files that are opened must be those of the record that was last verified.
let last = Promise.resolve();
onmessage = ({ data: { id, call, argument } }) => {
  last = last.then(() => calls[call](argument)).then((value) => postMessage({ id, value }), (error) => postMessage({ id, error: error.message }));
};
