// Talking to the desk. Every address is relative to the marker's link.

const TIMEOUT_MS = 90_000;

/** The desk understood and said no, so asking again would not help. */
export class Refused extends Error {}

/** The marker and the assignments that they may open, and the one that is open now. */
export const session = { marker: "", assignments: [], assignment: "", storage_key: "", isRevoked: false };

export async function ask(action, body = {}, assignment = session.assignment) {
  if (session.isRevoked) throw new Error("This link was revoked.");
  let reply;
  try {
    reply = await fetch(`api/${action}?${new URLSearchParams({ assignment })}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (reply.ok) return await reply.json();
  } catch {
    throw new Error("The desk cannot be reached.");
  }
  // An error page of a proxy's is HTML, and no message for a marker.
  const isOurs = reply.headers.get("Content-Type")?.startsWith("text/plain");
  const text = isOurs ? await reply.text() : `The desk did not answer (error ${reply.status}).`;
  if (isOurs && reply.status === 403 && !session.isRevoked) {
    session.isRevoked = true;
    dispatchEvent(new Event("revoked"));
  }
  // A mark that makes the desk fail is set aside too, or it would hold up all that come after it.
  throw isOurs && [409, 500].includes(reply.status) ? new Refused(text) : new Error(text);
}

/** A last word, which is delivered even if the page is closing. */
export function tell(action, body, assignment) {
  if (session.isRevoked) return;
  navigator.sendBeacon(`api/${action}?${new URLSearchParams({ assignment })}`, JSON.stringify(body));
}

export function fileAddress(student, name) {
  return `api/file?${new URLSearchParams({ assignment: session.assignment, student, name })}`;
}

/** The address of one of the desk's screens. */
export function place(view, more = {}) {
  return `#${new URLSearchParams({ assignment: session.assignment, view, ...more })}`;
}

export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
