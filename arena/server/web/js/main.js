// The game's frame: which screen shows, the bar above it, and the state of the connection.
import { html, render, useEffect, useRef } from "../vendor/preact.js";
import { Pending } from "./screens/waiting.js";
import { session } from "./session.js";
import { link, store, useStore } from "./store.js";
import { go, Icon, OnTop, Toasts, useLoad, Waiting } from "./ui.js";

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
  // A browser remembers that a module failed to load, so only a reload tries again.
  const failure = error && { message: "this screen could not be fetched", retry: () => location.reload() };
  return data ? html`<${data.default} path=${rest} />` : html`<${Waiting} error=${failure} />`;
}

function App() {
  const [name, ...rest] = useStore(path);
  const me = useStore(session);
  const { trouble } = useStore(link);
  const main = useRef();
  const place = `${name}/${rest[0] ?? ""}`;

  useEffect(() => {
    scrollTo(0, 0);
    main.current.focus({ preventScroll: true });
  }, [place]);
  useEffect(() => {
    // Opening the game in the middle of a match goes straight back to it.
    if (me?.match && !name) go(`/match/${me.match}`);
  }, [Boolean(me)]);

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
      <div role="alert">${trouble && html`<${OnTop} class="trouble">${trouble}<//>`}</div>
      ${me && html`<${Pending} place=${place} />`}
      ${me ? html`<${Screen} key="${me.player.id}/${place}" name=${name} rest=${rest} />` : html`<${Waiting} />`}
    </main>
    <${Toasts} />
  `;
}

loadScreen(path.get()[0]); // Fetch the first screen while the socket connects.
render(html`<${App} />`, document.getElementById("app"));
