// Who this browser is. All its tabs are the same player, and each says so when that changes.
import { refusal } from "./http.js";
import { reconnect, socket, troubled } from "./net.js";
import { handOver, kept, store } from "./store.js";
import { isolated } from "./words.js";

const FIRST = ["Amber", "Bold", "Crimson", "Dusky", "Grim", "Iron", "Keen", "Lone", "Pale", "Quiet", "Swift", "Wild"];
const SECOND = ["Adder", "Boar", "Crow", "Falcon", "Fox", "Heron", "Lynx", "Moth", "Owl", "Raven", "Stag", "Wolf"];
const anyOf = (words) => words[Math.floor(Math.random() * words.length)];
const ENDINGS = {
  logged_out: "You were logged out, here or on another device.",
  deleted: "Your account was deleted.",
  unknown: "Your sign-in has ended.",
};

const token = kept("token", null);
// A tab can hear of the new account before it hears why the old one ended, so the first to know tells the others.
const lastEnding = kept("ending", null);
/** What the page has to say of the last change of identity. */
export const change = store(null);

let sent = {};
let current = null;
let rejected = null;
let ending = null;
let login = null;
let numbered = false;

/** Any of the plain names may be a registered player's. */
const guestName = () => `${anyOf(FIRST)} ${anyOf(SECOND)}${numbered ? ` ${Math.floor(Math.random() * 1e6)}` : ""}`;
const usableToken = () => (token.get() === rejected ? null : token.get());

socket.auth = (send) => {
  sent = login?.auth ?? (usableToken() ? { token: usableToken() } : { guest: guestName() });
  send(sent);
};

/** Take on the account that the socket has just signed in to. False if another tab has chosen another meanwhile. */
export function assume({ token: given, player }) {
  if (!sent.password && usableToken() && usableToken() !== given) return false;
  if (ending) lastEnding.set({ of: current?.id, next: player.id, ending });
  else if (lastEnding.get()?.of === current?.id && lastEnding.get()?.next === player.id && current?.id !== player.id) {
    ending = lastEnding.get().ending;
  }
  if (ending || (current && current.id !== player.id && !sent.password)) {
    const who = `${player.guest ? "the guest " : ""}${isolated(player.name)}`;
    change.set(`${ENDINGS[ending] ?? "Another tab has changed account."} You are now ${who}.`);
  } else if (sent.password) change.set(null);
  current = { id: player.id, token: given };
  handOver(player.id, ending === "deleted");
  if (token.get() !== given) token.set(given);
  login?.resolve();
  [login, ending] = [null, null];
  return true;
}

export function logIn(name, password) {
  return new Promise((resolve, reject) => {
    login = { auth: { name, password }, resolve, reject };
    reconnect();
  });
}

token.follow((next) => next && next !== current?.token && reconnect());
socket.on("session:ended", ({ reason }) => {
  ending = reason;
});

socket.on("connect_error", ({ data }) => {
  const attempt = login;
  login = null; // Or it would be tried again long after the form had given up.
  attempt?.reject(refusal(data ?? { code: "offline", message: "there is no connection to the server" }));
  if (socket.active) return troubled("Cannot reach the server. Trying again…");
  if (data?.code === "bad_token") [rejected, ending] = [sent.token, ending ?? "unknown"];
  else if (data?.code === "name_taken") numbered = true;
  else if (!attempt) {
    troubled(`The server refused the connection: ${data?.message ?? "it is full"}.`);
    if (data?.code !== "banned") setTimeout(() => socket.connect(), 5000);
    return;
  }
  socket.connect();
});
