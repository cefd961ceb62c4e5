// The game's frame: which screen shows, the bar above it, and the state of the connection.
import { html, render, useEffect, useRef } from "../vendor/preact.js";
import { account, link, useEvent } from "./net.js";
import { store, useStore } from "./store.js";
import { Icon, Toasts, Waiting, go, useLoad } from "./ui.js";

const SCREENS = {
  "": () => import("./screens/lobby.js"),
  match: () => import("./screens/match.js"),
  join: () => import("./screens/join.js"),
  replay: () => import("./screens/replays.js"),
  watch: () => import("./screens/watch.js"),
  teams: () => import("./screens/builder.js"),
  abilities: () => import("./screens/abilities.js"),
  learn: () => import("./screens/learn.js"),
  account: () => import("./screens/account.js"),
};
const PAGES = [
  ["", "Play"],
  ["teams", "Teams"],
  ["abilities", "Abilities"],
  ["watch", "Watch"],
  ["learn", "Learn"],
];

const loadScreen = (name) => SCREENS[Object.hasOwn(SCREENS, name) ? name : ""]();
const readPath = () => location.hash.replace(/^#\/?/, "").split("/");
const path = store(readPath());
addEventListener("hashchange", () => path.set(readPath()));

function Screen({ name, rest }) {
  const { data, error } = useLoad(() => loadScreen(name), []);
  return data ? html`<${data.default} path=${rest} />` : html`<${Waiting} error=${error} />`;
}

function App() {
  const [name, ...rest] = useStore(path);
  const me = useStore(account);
  const { trouble } = useStore(link);
  const main = useRef();
  const place = `${name}/${rest[0] ?? ""}`;

  useEvent("match:update", ({ match, team, result }) => {
    const now = account.get();
    if (team === null || !now || now.match === (result ? null : match)) return;
    if (result && now.match !== match) return;
    account.set({ ...now, match: result ? null : match, queued: false, invite: null });
    if (!result) go(`/match/${match}`);
  });
  useEffect(() => {
    scrollTo(0, 0);
    main.current.focus({ preventScroll: true });
  }, [place]);
  useEffect(() => {
    // Opening the game in the middle of a match goes straight back to it.
    if (me?.match && !name) go(`/match/${me.match}`);
  }, [Boolean(me)]);

  const away = me?.match && place !== `match/${me.match}`;
  return html`
    <header class="top">
      <a class="brand" href="#/" aria-label="Arena"><${Icon} name="swords" /><span>Arena</span></a>
      <nav aria-label="Pages">
        ${PAGES.map(([page, text]) => html`<a href="#/${page}" aria-current=${page === name && "page"}>${text}</a>`)}
      </nav>
      <a class="me" href="#/account" aria-current=${name === "account" && "page"}>
        <${Icon} name="sentinel" label="Account" /><bdi>${me?.player.name}</bdi>
      </a>
    </header>
    <main ref=${main} tabindex="-1">
      <div role="alert">${trouble && html`<p class="trouble">${trouble}</p>`}</div>
      ${away && html`<a class="resume" href="#/match/${me.match}">Your match is under way. Return to it</a>`}
      ${me ? html`<${Screen} key=${place} name=${name} rest=${rest} />` : html`<${Waiting} />`}
    </main>
    <${Toasts} />
  `;
}

loadScreen(path.get()[0]); // Fetch the first screen while the socket connects.
render(html`<${App} />`, document.getElementById("app"));
