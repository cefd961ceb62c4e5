// The front page: one click to a battle, and everything else a step further.
import { html, useEffect, useRef, useState } from "../../vendor/preact.js";
import { Floor, VIEW_BOX, Walls } from "../battle/ground.js";
import { Tokens } from "../battle/tokens.js";
import { home, loadCatalogue } from "../http.js";
import { call, link, mention } from "../net.js";
import { chosenTeam, hasPlayed, useStore } from "../store.js";
import { Dialog, Icon, Waiting, attempt, copy, useLoad, useTick, useTitle } from "../ui.js";
import { clockText, count, titled } from "../words.js";
import { Chat } from "./chat.js";
import { playGuided } from "./guided.js";
import { History, Leaderboard, LiveMatches, useLobby } from "./lists.js";
import { BotPicker, MapPicker, TeamPicker, loadChoices, mapToSend, playBot, teamToSend } from "./setup.js";

const posed = (role, at, health) => ({ role, at, health, max_health: 100, statuses: [], effects: [] });
const POSTER = {
  home: 0,
  view: {
    active: 1,
    walls: [
      [2, 2],
      [2, 3],
      [5, 1],
      [7, 6],
      [7, 7],
      [4, 7],
      [1, 5],
      [8, 4],
    ],
    units: [
      ...[posed("sentinel", [4, 5], 70), posed("redeemer", [2, 6], 95), posed("cleric", [5, 7], 100)],
      ...[posed("slayer", [5, 4], 45), posed("malefic", [7, 3], 100), posed("ripper", [4, 2], 80)],
    ],
  },
};

const Poster = () =>
  html`<svg class="poster" viewBox=${VIEW_BOX} aria-hidden="true">
    <${Floor} /><${Walls} walls=${POSTER.view.walls} /><${Tokens} scene=${POSTER} />
  </svg>`;

function Queue({ team, lobby, onClose }) {
  const { epoch } = useStore(link);
  const since = useRef(performance.now());
  useTick(500);
  const { error } = useLoad(() => call("queue:join", { team }), [epoch]);
  useEffect(() => () => mention("queue:leave"), []);
  return html`<${Dialog} title="Looking for an opponent" kind="searching" onClose=${onClose}>
    <span class="crest"><${Icon} name="swords" /></span>
    ${
      error
        ? html`<p class="refusal" role="alert">${error.message}</p>`
        : html`<p class="big">${clockText((performance.now() - since.current) / 1000)}</p>
          <p class="dim">If nobody near your rating comes within ${count(lobby?.bot_after ?? 0, "second")}, a bot of your strength steps in.</p>`
    }
    <div class="row"><button onClick=${onClose}>Cancel</button></div>
  <//>`;
}

function Invitation({ team, map, onClose }) {
  const { data, error } = useLoad(() => call("invite:create", { team, map }), []);
  const address = data && `${home}#/join/${data.code}`;
  const withdraw = () => mention("invite:cancel").then(onClose);
  return html`<${Dialog} title="Play a friend" onClose=${onClose}>
    <p>Send this link. The match starts as soon as your friend accepts, within an hour.</p>
    ${error && html`<p class="refusal" role="alert">${error.message}</p>`}
    <div class="joined">
      <input readonly aria-label="Invitation link" value=${address} onfocus=${(event) => event.target.select()} />
      <button class="primary" disabled=${!address} onClick=${() => copy(address)}>Copy</button>
    </div>
    ${
      ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname) &&
      html`<p class="dim">This address works only on this computer. For others, start the server with <code>--host 0.0.0.0</code> and open it by your machine's address.</p>`
    }
    <div class="row"><button class="quiet" onClick=${withdraw}>Withdraw the link</button></div>
  <//>`;
}

function CustomBot({ choices, team, map, onClose }) {
  const [bot, setBot] = useState({ agent: choices.agents.at(-1).name, team: "" });
  const start = attempt((event) => {
    event.preventDefault();
    return playBot({ ...bot, team, map, bot_team: teamToSend(choices, bot.team) });
  });
  return html`<${Dialog} title="Pick an AI" onClose=${onClose}>
    <form class="stack" onSubmit=${start}>
      <${BotPicker} choices=${choices} bot=${bot} onChange=${setBot} />
      <button class="primary"><${Icon} name="swords" />Fight</button>
    </form>
  <//>`;
}

const Mode = ({ icon, title, children, tag = "button", ...rest }) =>
  html`<${tag} class="mode" ...${rest}><${Icon} name=${icon} /><span><b>${title}</b><span class="line dim">${children}</span></span><//>`;

const Box = ({ icon, title, children }) =>
  html`<section class="panel box" aria-label=${title}><h2><${Icon} name=${icon} />${title}</h2>${children}</section>`;

export default function Lobby() {
  useTitle("");
  const lobby = useLobby();
  const { epoch } = useStore(link);
  const teamKey = useStore(chosenTeam);
  const [OpenDialog, setDialog] = useState(null);
  const { data: choices, error } = useLoad(loadChoices, [epoch]);
  useEffect(() => {
    // Have the battle ready by the time it is asked for.
    if (choices) Promise.all([import("./match.js"), loadCatalogue()]).catch(() => {});
  }, [choices]);
  if (!choices) return html`<${Waiting} error=${error} />`;

  const team = teamToSend(choices, teamKey);
  const open = (dialog) => () => setDialog(() => dialog);
  const rank = (place) => Math.round(1 + (4 * place) / Math.max(1, choices.levels.length - 1));
  return html`<div class="page lobby">
    <div class="backdrop"><${Poster} /></div>
    <section class="hero">
      <p class="eyebrow">Turn-based tactics</p>
      <h1>Three against three</h1>
      <p class="lead">Flank, stun and outwit the other team. You see the odds of every blow before you strike.</p>
      <button class=${hasPlayed.get() ? "" : "primary large"} onClick=${attempt(playGuided)}>
        <${Icon} name="learn" />Play a guided first battle
      </button>
    </section>
    <section class="panel play" aria-labelledby="play-title">
      <h2 id="play-title">Play a bot</h2>
      <div class="levels">
        ${choices.levels.map(
          ({ name, rating }, place) =>
            html`<button class="level rank-${rank(place)}" onClick=${attempt(() => playBot({ level: name, team, map: mapToSend(choices) }))}>
              <${Icon} name="level${rank(place)}" /><b>${titled(name)}</b><small>rated ${rating}</small>
            </button>`,
        )}
      </div>
      <div class="pickers">
        <${TeamPicker} choices=${choices} value=${teamKey} onChange=${chosenTeam.set} />
        <${MapPicker} choices=${choices} />
      </div>
    </section>
    <div class="modes">
      <${Mode} icon="crown" title="Rated match" onClick=${open(Queue)}>
        ${lobby ? `${lobby.online} online, ${lobby.queue.length} waiting` : "Join the queue"}
      <//>
      <${Mode} icon="friend" title="Play a friend" onClick=${open(Invitation)}>Send them a link<//>
      <${Mode} icon="bot" title="Pick an AI" onClick=${open(CustomBot)}>Any agent, tuned by you<//>
      <${Mode} icon="watch" title="Watch two AIs" tag="a" href="#/watch">And read their minds<//>
    </div>
    <div class="boxes">
      <${Box} icon="swords" title="Live matches"><${LiveMatches} lobby=${lobby} /><//>
      <${Box} icon="end_turn" title="Your history"><${History} /><//>
      <${Box} icon="trophy" title="Leaderboard"><${Leaderboard} /><//>
      <${Box} icon="friend" title="Lobby chat"><${Chat} /><//>
    </div>
    ${OpenDialog && html`<${OpenDialog} ...${{ choices, team, lobby }} map=${mapToSend(choices)} onClose=${() => setDialog(null)} />`}
    <footer>
      The rules are those of FOTM by Maksim Nasonov. Icons by Lorc, Delapouite and others at game-icons.net, CC BY 3.0.${" "}
      <a href="web/vendor/LICENCES.txt">Licences</a>
    </footer>
  </div>`;
}
