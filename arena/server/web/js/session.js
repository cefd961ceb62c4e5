// All that the server knows of this player: account, match, search, invitation and offers. Screens only draw it.
//
// It is asked for again on each connect, after each change in any tab, and often while the player waits for someone.
import { assume } from "./identity.js";
import { call, reconnect, socket, troubled } from "./net.js";
import { askAgain, kept, store, withBots } from "./store.js";
import { go, toast } from "./ui.js";

const PULSE = 2000;
const TAB = Math.random();

/** The answer to `account:get`, with the time `at` which it came. Null until the first. */
export const session = store(null);
const stirred = kept("stirred", null);
/** The search that a tab of this browser began. A search ends with its connection, so that tab renews it. */
const search = kept("search", null);

let changing = 0;
let connected = false;
let outages = null;

function take(account) {
  const before = session.get();
  session.set({ ...account, at: performance.now() });
  if (!changing && !account.queued && search.get()?.tab === TAB) search.set(null);
  if (before?.player.id !== account.player.id) return;
  if (account.match && account.match !== before.match) go(`/match/${account.match}`);
  else if (before.invitation && !account.invitation && !changing) toast("Your link for a friend is no longer open.");
}

export const refresh = () => call("account:get").then((account) => connected && take(account));
const refreshQuietly = () => connected && refresh().catch(() => {});

/** Send something that changes the session, and have every tab show the result. */
export async function alter(event, data) {
  changing += 1;
  try {
    const answer = await call(event, data);
    await refreshQuietly();
    stirred.set(Math.random());
    return answer;
  } finally {
    changing -= 1;
  }
}

export async function joinQueue(team) {
  await alter("queue:join", { team, with_bots: withBots.get() });
  if (session.get().queued) search.set({ tab: TAB, team });
}

export function leaveQueue() {
  search.set(null);
  if (socket.connected) return alter("queue:leave");
  session.set({ ...session.get(), queued: false }); // The lost connection has ended it.
}

async function resume() {
  let account = await call("account:get");
  const same = session.get()?.player.id === account.player.id;
  if (!assume(account)) return reconnect();
  if (same && !account.match && search.get()?.tab === TAB) {
    await call("queue:join", { team: search.get().team, with_bots: withBots.get() }).catch((error) => {
      if (error.code === "offline") throw error;
      toast(`The search has ended: ${error.message}.`, "error");
    });
    account = await call("account:get");
  }
  connected = true;
  take(account);
  troubled(null);
  askAgain();
}

socket.on("connect", () => resume().catch(() => socket.connected && setTimeout(reconnect, 1000)));
socket.on("disconnect", () => {
  [connected, outages] = [false, null];
});
socket.on("rematch:offered", refreshQuietly);
socket.on("match:update", ({ match, team, result }) => {
  const now = session.get();
  if (team === null || !now || (now.match === match) !== Boolean(result)) return;
  // At once, so that the board need not wait for the answer.
  session.set({ ...now, match: result ? null : match, queued: false, invitation: null, offers: [] });
  if (!result) go(`/match/${match}`);
  refreshQuietly();
});
stirred.follow(() => changing || refreshQuietly());
document.addEventListener("visibilitychange", () => document.hidden || refreshQuietly());

let beat = 0;
setInterval(async () => {
  if (!connected || document.hidden) return;
  const { queued, invitation, offers } = session.get();
  if (queued || invitation || offers.length) refreshQuietly();
  beat += 1;
  if (beat % 2) return;
  const pong = await call("ping").catch(() => null);
  if (pong && outages !== null && pong.outages !== outages) askAgain();
  outages = pong?.outages ?? null;
}, PULSE);

socket.connect();
