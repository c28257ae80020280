// Requests to the inspector, the token that they carry, and what the page says when they fail.

const SLOW_MS = 1500;
const PATIENCE_MS = 5000; // Longer than the inspector itself waits for the game's thread.
// Not URLSearchParams alone, which reads the + of a pasted token as a space.
let token = new URLSearchParams(location.search.replaceAll("+", "%2B")).get("token") ?? "";
const contact = { error: null, isSlow: false, slowTimer: 0, isMade: false };

const isPaused = () => $("pause").ariaPressed === "true";

/** Gives the answer, or an Error. */
async function ask(path, body) {
  const isFit = /^[!-~]+$/.test(token); // Any other would make fetch throw, as if the server were gone.
  const headers = { "Content-Type": "application/json", ...(isFit && { Authorization: `Bearer ${token}` }) };
  const post = body && { method: "POST", body: JSON.stringify(body) };
  try {
    const response = await fetch(path, { headers, signal: AbortSignal.timeout(PATIENCE_MS), ...post });
    const answer = await response.json();
    return response.ok ? answer : Object.assign(new Error(answer.error), { answer, status: response.status });
  } catch (error) {
    return error;
  }
}

/** A suspended process still accepts connections, so only the want of an answer shows that it is not live. */
function expectAnswer() {
  contact.slowTimer ||= setTimeout(() => {
    contact.isSlow = true;
    showStatus();
  }, SLOW_MS);
}

function noteAnswer(answer) {
  clearTimeout(contact.slowTimer);
  const error = answer instanceof Error ? answer : null;
  Object.assign(contact, { error, isSlow: false, slowTimer: 0, isMade: contact.isMade || !error });
  showStatus();
}

function describe(error) {
  if (error.name === "TimeoutError") {
    const why = "Its process may be suspended, at a breakpoint or in a long call into C, or the way to it is cut.";
    return ["not answering", `The server does not answer. ${why} Still trying.`];
  }
  if (!error.status) return ["offline", "The server cannot be reached. Still trying."];
  if (error.answer.stack) return ["stalled", `No figures: ${error.message}. Its thread is here:`];
  return [{ 401: "locked", 403: "refused" }[error.status] ?? "no figures", `No figures: ${error.message}.`];
}

function showStatus() {
  const { error, isSlow, isMade } = contact;
  const [word, text] = error ? describe(error) : [isSlow ? "waiting" : isPaused() ? "paused" : "live", ""];
  const isLocked = error?.status === 401;
  paint($("status"), { text: word, className: error ? "problem" : word === "live" ? "good" : "warning" });
  $("trouble").hidden = !error || isLocked;
  $("trouble-text").textContent = text;
  $("trouble-stack").textContent = error?.answer?.stack ?? "";
  $("unlock").hidden = !isLocked;
  $("unlock-text").textContent = token ? "That is not this inspector's token." : "This inspector needs its token.";
  document.querySelector("main").hidden = !isMade;
  document.querySelector("main").classList.toggle("stale", Boolean(error) || isSlow);
}
