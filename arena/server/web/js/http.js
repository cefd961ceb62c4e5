// The server's plain HTTP side: the catalogue, teams and replays.

/** Where the server is. A proxy may have put it under a path. */
export const home = new URL("../../", import.meta.url);

/** A failure that a player should read about, as opposed to a fault in this code. */
export const refusal = ({ message, ...details }) => Object.assign(new Error(message), details);

export async function request(path, options) {
  try {
    return await fetch(new URL(`.${path}`, home), options);
  } catch {
    throw refusal({ code: "offline", message: "the server does not answer" });
  }
}

/** GET, or with a body (text or a file) POST. */
export async function ask(path, body, { headers = {}, signal } = {}) {
  const posting = { method: "POST", body, headers: { "Content-Type": "application/json", ...headers } };
  const response = await request(path, { signal, ...(body === undefined ? { headers } : posting) });
  if (!response.ok) throw refusal({ code: "failed", message: `the server answered ${response.status}` });
  const answer = await response.json().catch(() => {
    throw refusal({ code: "offline", message: "the server's answer was cut short" });
  });
  if (!answer.ok) throw refusal(answer.error);
  return answer;
}

let usual;

/** The server's rules in words, or those of a match that began under others. */
export async function loadCatalogue(match, digest) {
  usual ??= ask("/catalogue.json").catch((error) => {
    usual = null;
    throw error;
  });
  const catalogue = await usual;
  return !digest || catalogue.rules === digest ? catalogue : ask(`/catalogue.json?match=${match}`);
}
