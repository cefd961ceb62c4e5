// The socket: asking, and noticing soon when nothing answers.
import { useLayoutEffect, useRef } from "../vendor/preact.js";
import { io } from "../vendor/socket.io.js";
import { home, refusal } from "./http.js";
import { link } from "./store.js";
import { sleep } from "./ui.js";

const [SLOW, DEAD] = [2500, 8000];
const LOST = "Connection lost. Reconnecting…";
const SILENT = "The server is not answering…";

export const socket = io({
  path: `${home.pathname}socket.io`,
  autoConnect: false,
  transports: ["websocket", "polling"],
  tryAllTransports: true,
  timeout: DEAD,
  reconnectionDelay: 400,
  reconnectionDelayMax: 3000,
});

export const troubled = (trouble) => link.get().trouble !== trouble && link.set({ ...link.get(), trouble });
export const reconnect = () => socket.disconnect().connect();
const offline = () => refusal({ code: "offline", message: "there is no connection to the server" });

async function exchange(event, data) {
  // The library would keep it and send it on reconnecting, long after the page had said that it failed.
  for (let waited = 0; !socket.connected; waited += 50) {
    if (waited > SLOW) throw offline();
    await sleep(50);
  }
  const { id } = socket;
  const timer = setTimeout(() => socket.connected && troubled(SILENT), SLOW);
  try {
    const answer = await socket.timeout(DEAD).emitWithAck(event, data);
    if (link.get().trouble === SILENT) troubled(null);
    return answer;
  } catch {
    if (socket.id === id) {
      troubled(LOST);
      reconnect();
    }
    throw offline();
  } finally {
    clearTimeout(timer);
  }
}

export async function call(event, data = {}) {
  for (;;) {
    const answer = await exchange(event, data);
    if (answer.ok) return answer;
    if (answer.error.code !== "rate_limited") throw refusal(answer.error);
    await sleep(250);
  }
}

/** Send something that a lost connection does as well, such as leaving the lobby. */
export const mention = (event, data) => socket.connected && call(event, data).catch(() => {});

export function useEvent(event, handler) {
  const latest = useRef();
  latest.current = handler;
  useLayoutEffect(() => {
    const listener = (data) => latest.current(data);
    socket.on(event, listener);
    return () => socket.off(event, listener);
  }, [event]);
}

socket.on("disconnect", (reason) => {
  // The server dismisses only a session that has ended; coming back gets a new guest or the reason why not.
  if (reason === "io server disconnect") socket.connect();
  else if (reason !== "io client disconnect") troubled(LOST);
});
