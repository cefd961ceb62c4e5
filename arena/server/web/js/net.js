// The socket: signing in, asking, and coming back after a lost connection.
import { useLayoutEffect, useRef } from "../vendor/preact.js";
import { io } from "../vendor/socket.io.js";
import { home, refusal } from "./http.js";
import { kept, store } from "./store.js";
import { sleep } from "./ui.js";

const FIRST = ["Amber", "Bold", "Crimson", "Dusky", "Grim", "Iron", "Keen", "Lone", "Pale", "Quiet", "Swift", "Wild"];
const SECOND = ["Adder", "Boar", "Crow", "Falcon", "Fox", "Heron", "Lynx", "Moth", "Owl", "Raven", "Stag", "Wolf"];
const anyOf = (words) => words[Math.floor(Math.random() * words.length)];

const token = kept("token", null);
let login = null;
let numbered = false;

/** Any of the plain names may be a registered player's. */
const guestName = () => `${anyOf(FIRST)} ${anyOf(SECOND)}${numbered ? ` ${Math.floor(Math.random() * 1e6)}` : ""}`;

export const account = store(null);
/** `epoch` counts connections, so a screen that lists it among its inputs asks again after each. */
export const link = store({ epoch: 0, trouble: null });
const troubled = (trouble) => link.set({ ...link.get(), trouble });

const socket = io({
  path: `${home.pathname}socket.io`,
  auth: (send) => send(login?.auth ?? (token.get() ? { token: token.get() } : { guest: guestName() })),
  transports: ["websocket", "polling"],
  tryAllTransports: true,
  reconnectionDelay: 400,
  reconnectionDelayMax: 3000,
});

export async function call(event, data = {}) {
  for (;;) {
    let answer;
    try {
      answer = await socket.timeout(20_000).emitWithAck(event, data);
    } catch {
      throw refusal({ code: "offline", message: "the connection was lost; try again once it is back" });
    }
    if (answer.ok) return answer;
    if (answer.error.code !== "rate_limited") throw refusal(answer.error);
    await sleep(250);
  }
}

/** Send something whose failure does not matter. */
export const mention = (event, data) => call(event, data).catch(() => {});

export async function refreshAccount() {
  const answer = await call("account:get");
  token.set(answer.token);
  account.set(answer);
  return answer;
}

export function logIn(name, password) {
  return new Promise((resolve, reject) => {
    login = { auth: { name, password }, resolve, reject };
    socket.disconnect().connect();
  });
}

export function useEvent(event, handler) {
  const latest = useRef();
  latest.current = handler;
  useLayoutEffect(() => {
    const listener = (data) => latest.current(data);
    socket.on(event, listener);
    return () => socket.off(event, listener);
  }, [event]);
}

socket.on("connect", async () => {
  try {
    await refreshAccount();
  } catch {
    if (socket.connected) setTimeout(() => socket.disconnect().connect(), 1000);
    return;
  }
  login?.resolve();
  login = null;
  link.set({ epoch: link.get().epoch + 1, trouble: null });
});

socket.on("connect_error", ({ data }) => {
  if (socket.active) return troubled("Cannot reach the server. Trying again…");
  if (login) {
    login.reject(refusal(data ?? { code: "offline", message: "the server refused the connection" }));
    login = null;
  } else if (data?.code === "bad_token") {
    token.set(null);
  } else if (data?.code === "name_taken") {
    numbered = true;
  } else {
    troubled(`The server refused the connection: ${data?.message ?? "it is full"}.`);
    if (data?.code !== "banned") setTimeout(() => socket.connect(), 5000);
    return;
  }
  socket.connect();
});

socket.on("disconnect", (reason) => {
  // The server dismisses only a session that has ended; coming back gets a new guest or the reason why not.
  if (reason === "io server disconnect") socket.connect();
  else if (reason !== "io client disconnect") troubled("Connection lost. Reconnecting…");
});
