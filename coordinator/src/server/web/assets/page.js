// Handles the copy buttons and the controls, and keeps a live page up to date.
"use strict";

const MIN_DELAY_MS = 2000;
const MAX_DELAY_MS = 30_000;
const RETRY_MS = 3000;
// A coordinator that takes this much longer than it was asked to wait counts as stopped.
const TIMEOUT_MS = 20_000;
// A page waits this many times as long as its last response took, to keep the coordinator's load low.
const DELAY_FACTOR = 40;
const REFUSALS = {
  401: "it needs the view token again",
  403: "it needs the view token again",
  404: "what it shows has been deleted or renamed",
};

// Aborting this makes the page ask for an update at once.
let updateWait = new AbortController();

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-copy]");
  if (!button) return;
  await copy(button.dataset.copy);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
});

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers offer no clipboard API to a page that came from another machine over plain HTTP.
    const area = document.body.appendChild(document.createElement("textarea"));
    area.value = text;
    area.select();
    document.execCommand("copy");
    area.remove();
  }
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const { action, name, question } = form.dataset;
  if (question && !confirm(question)) return;
  const response = await fetch("control", {
    method: "POST",
    headers: { "content-type": "application/json", "tunefarm-control": "true" },
    body: JSON.stringify({ action, name, games: form.elements.games?.valueAsNumber }),
  }).catch(() => null);
  if (response?.ok && action.startsWith("delete")) return location.assign("./");
  document.getElementById("answer").textContent = response ? await response.text() : "The coordinator does not answer.";
  if (response?.ok) form.reset();
  updateWait.abort();
});

// A link to a game's failures also expands them.
addEventListener("hashchange", () => document.querySelectorAll(":target > details").forEach((it) => (it.open = true)));

/**
 * Changes the children of `present` into those of `wanted`. A node that stays is not replaced, so it
 * keeps what the reader has opened, scrolled, typed or selected, and no part of a page lags behind.
 * @param {Node} present
 * @param {Node} wanted
 */
function updateChildren(present, wanted) {
  const isSameKind = (a, b) => a?.nodeName === b.nodeName && a.id === b.id && a.dataset?.action === b.dataset?.action;
  let next = present.firstChild;
  for (const node of [...wanted.childNodes]) {
    let match = next;
    while (node.id && match && !isSameKind(match, node)) match = match.nextSibling;
    if (!isSameKind(match, node)) {
      present.insertBefore(node, next);
      continue;
    }
    while (next !== match) next = removeNode(next);
    next = match.nextSibling;
    if (!match.isEqualNode(node)) updateNode(match, node);
  }
  while (next) next = removeNode(next);
}

/** Returns the node that followed it. */
function removeNode(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function updateNode(present, wanted) {
  if (!(present instanceof Element)) return void (present.nodeValue = wanted.nodeValue);
  for (const name of new Set([...present.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === present.getAttribute(name)) continue;
    if (value === null) present.removeAttribute(name);
    else present.setAttribute(name, value);
  }
  updateChildren(present, wanted);
}

/**
 * @typedef {{html?: string, isFinal?: boolean, renderMs?: number, problem?: string}} Update
 * @param {number} waitMs How long the coordinator waits before it answers, unless it is about to exit.
 * @param {AbortSignal[]} signals
 * @returns {Promise<Update | undefined>} Nothing, if one of `signals` has aborted the request.
 */
async function requestUpdate(waitMs, ...signals) {
  const dueTime = performance.now() + waitMs;
  const signal = AbortSignal.any([...signals, AbortSignal.timeout(waitMs + TIMEOUT_MS)]);
  try {
    const response = await fetch(location.href, { cache: "no-store", signal, headers: { "tunefarm-update-after-ms": waitMs } });
    if (!response.ok) return { problem: REFUSALS[response.status] ?? "the coordinator cannot show it now" };
    const html = await response.text();
    return { html, isFinal: response.headers.has("tunefarm-final-update"), renderMs: performance.now() - dueTime };
  } catch {
    return signals.some((it) => it.aborted) ? undefined : { problem: "the coordinator is not running, or cannot be reached" };
  }
}

function sleep(ms, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    signal?.addEventListener("abort", () => resolve());
  });
}

/**
 * A browser opens at most six connections to a server, so only one tab keeps a request waiting.
 * @returns {Promise<Update | undefined>} Nothing, if this tab has only slept.
 */
function waitForUpdate(waitMs) {
  updateWait = new AbortController();
  const { signal } = updateWait;
  const wait = (mayConnect) => (mayConnect ? requestUpdate(waitMs, signal) : sleep(waitMs, signal));
  // Browsers offer no locks to a page that came from another machine over plain HTTP.
  return navigator.locks ? navigator.locks.request("updates", { ifAvailable: true }, wait) : wait(!document.hidden);
}

/** @param {HTMLElement} main */
async function pollForUpdates(main) {
  const otherTabs = new BroadcastChannel("final update");
  otherTabs.onmessage = () => updateWait.abort();
  document.addEventListener("visibilitychange", () => document.hidden || updateWait.abort());
  const template = document.createElement("template");
  let updatedAt = new Date();
  for (let delay = MIN_DELAY_MS; ; ) {
    const awaited = await waitForUpdate(Math.round(Math.min(document.hidden ? 5 * delay : delay, MAX_DELAY_MS)));
    if (awaited?.isFinal) otherTabs.postMessage(true);
    const { html, isFinal, renderMs, problem } = awaited ?? (await requestUpdate(0));
    if (!problem) {
      template.innerHTML = html;
      updateChildren(main, template.content);
      updatedAt = new Date();
      delay = Math.max(MIN_DELAY_MS, DELAY_FACTOR * renderMs);
    }
    document.body.classList.toggle("stale", Boolean(problem));
    document.getElementById("contact").textContent = problem ? `This page is from ${updatedAt.toLocaleString()}, and is not updating: ${problem}.` : "";
    if (problem || isFinal) await sleep(RETRY_MS);
  }
}

document.querySelectorAll("main[data-live]").forEach(pollForUpdates);
