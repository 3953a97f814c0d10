// Runs the Go program off the page's thread. The program posts its own messages.

importScripts("wasm_exec.js");

/** @param {string} text */
const fail = (text) => postMessage({ kind: "failed", text });

const go = new Go();
/** @param {number} status */
go.exit = (status) => {
  if (status !== 0) fail(`the program ended with status ${status}; the console has more`);
};
WebAssembly.instantiateStreaming(fetch("program.wasm"), go.importObject)
  .then(({ instance }) => go.run(instance))
  .catch((error) => fail(String(error)));
