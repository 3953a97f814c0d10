// Draws what the worker reports.

/**
 * @typedef {{backend: "cpu" | "webgpu", milliseconds: number}} Time
 * @typedef {{kind: "result", text: string, times: Time[], agree?: boolean}} Result
 * @typedef {Result
 *   | {kind: "adapter", text: string, software: boolean}
 *   | {kind: "absent" | "started" | "failed", text: string}
 *   | {kind: "finished"}} Message
 */

const backendNames = { cpu: "CPU", webgpu: "WebGPU" };

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement}
 */
const find = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/**
 * @param {string} selector of a template
 * @returns {HTMLElement} a copy of its content
 */
function stamp(selector) {
  const { content } = /** @type {HTMLTemplateElement} */ (find(selector));
  return /** @type {HTMLElement} */ (content.children[0].cloneNode(true));
}

/** @param {Result} result */
function draw({ text, times, agree }) {
  const section = stamp("#result");
  find("h2", section).textContent = text;
  if (agree !== undefined) {
    const verdict = find(".verdict", section);
    verdict.textContent = agree ? "✓ same answer as the CPU" : "✗ not the CPU's answer";
    verdict.classList.add(agree ? "good" : "bad");
  }
  const longest = Math.max(...times.map((time) => time.milliseconds));
  for (const { backend, milliseconds } of times) {
    const row = stamp("#time");
    const bar = find(".bar", row);
    bar.classList.add(backend);
    bar.style.width = `${(100 * milliseconds) / longest}%`;
    find(".backend", row).textContent = backendNames[backend];
    find(".figure", row).textContent = `${milliseconds.toFixed(1)} ms`;
    section.append(row);
  }
  find("#results").append(section);
}

/** @param {Message} message */
function show(message) {
  const status = find("#status");
  switch (message.kind) {
    case "adapter":
      find("#adapter").textContent = `WebGPU adapter: ${message.text}`;
      if (message.software) find("#remark").textContent = "This adapter is software: its times say nothing about a GPU's.";
      break;
    case "absent":
      find("#adapter").textContent = "WebGPU is not available in this browser, so only the CPU is timed.";
      find("#remark").textContent = message.text;
      break;
    case "started":
      status.textContent = `Running: ${message.text}…`;
      break;
    case "result":
      draw(message);
      break;
    case "failed":
      status.textContent = `Failed: ${message.text}`;
      status.classList.add("bad");
      break;
    case "finished":
      status.textContent = "Finished.";
      break;
  }
}

const worker = new Worker("worker.js");
/** @param {MessageEvent<Message>} event */
worker.onmessage = (event) => show(event.data);
/** @param {ErrorEvent} event */
worker.onerror = (event) => show({ kind: "failed", text: event.message ?? "the worker did not load" });
