// The front page: one click to a battle, and everything else a step further.
import { html, useEffect, useState } from "../../vendor/preact.js";
import { Floor, VIEW_BOX, Walls } from "../battle/ground.js";
import { Tokens } from "../battle/tokens.js";
import { loadCatalogue } from "../http.js";
import { Form, Send, useSend } from "../send.js";
import { alter, joinQueue, leaveQueue, session } from "../session.js";
import { chosenTeam, hasPlayed, useStore, withBots } from "../store.js";
import { copy, Dialog, Icon, useLiveLoad, useTitle, Waiting } from "../ui.js";
import { count, titled } from "../words.js";
import { Challengers } from "./challengers.js";
import { Chat } from "./chat.js";
import { playGuided } from "./guided.js";
import { History, Leaderboard, LiveMatches, useLobby, useSettled } from "./lists.js";
import {
  BotPicker,
  loadChoices,
  MapPicker,
  mapToSend,
  OwnTeamPicker,
  playBot,
  teamToSend,
  useChoosing,
} from "./setup.js";
import { invitationText, linkTo, Waited, withdraw } from "./waiting.js";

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

function Queue({ lobby }) {
  const leave = useSend(leaveQueue);
  const [allowed, allow] = [useStore(withBots), useChoosing(withBots)];
  return html`<${Dialog} title="Looking for an opponent" kind="searching" onClose=${leave}>
    <span class="crest"><${Icon} name="swords" /></span>
    <p class="big"><${Waited} /></p>
    <p class="dim">If nobody near your rating comes within ${count(lobby?.bot_after ?? 0, "second")}, a bot of your strength steps in.</p>
    <label class="check">
      <input type="checkbox" checked=${allowed} onChange=${(event) => allow(event.target.checked)} />
      Other people's bots will do too (${lobby?.queue.filter(({ bot }) => bot).length ?? 0} waiting)
    </label>
    <div class="row"><button aria-busy=${String(leave.busy)} onClick=${() => leave()}>Cancel</button></div>
  <//>`;
}

const Invitation = ({ invitation, onClose }) =>
  html`<${Dialog} title="Play a friend" onClose=${onClose}>
    <p>Send this link. The match starts when your friend accepts, within an hour, and you are here and in no other match.</p>
    <div class="joined">
      <input readonly aria-label="Invitation link" value=${linkTo(invitation)} onfocus=${(event) => event.target.select()} />
      <button class="primary" onClick=${() => copy(linkTo(invitation))}>Copy</button>
    </div>
    <p class="dim">${invitationText(invitation)} It is not rated.</p>
    ${
      ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname) &&
      html`<p class="dim">This address works only on this computer. For others, start the server with <code>--host 0.0.0.0</code> and open it by your machine's address.</p>`
    }
    <div class="row"><${Send} class="quiet" work=${withdraw}>Withdraw the link<//></div>
  <//>`;

function CustomBot({ choices, team, map, onClose }) {
  const [bot, setBot] = useState({ agent: choices.agents.at(-1).name, team: "" });
  const start = () => playBot({ ...bot, team, map, bot_team: teamToSend(choices, bot.team) });
  return html`<${Dialog} title="Pick an AI" onClose=${onClose}>
    <${Form} class="stack" work=${start} kind="primary" button=${html`<${Icon} name="swords" />Fight`}>
      <${BotPicker} choices=${choices} bot=${bot} onChange=${setBot} />
    <//>
  <//>`;
}

const Mode = ({ icon, title, children, tag = "button", ...rest }) =>
  html`<${tag} class="mode" ...${rest}><${Icon} name=${icon} /><span><b>${title}</b><span class="line dim">${children}</span></span><//>`;

const Box = ({ icon, title, children }) =>
  html`<section class="panel box" aria-label=${title}><h2><${Icon} name=${icon} />${title}</h2>${children}</section>`;

export default function Lobby() {
  useTitle("");
  const lobby = useLobby();
  const { queued, invitation } = useStore(session);
  const revision = useSettled(lobby?.revision);
  const teamKey = useStore(chosenTeam);
  const [dialog, setDialog] = useState(null);
  const { data: choices, error } = useLiveLoad(loadChoices, []);
  useEffect(() => {
    // Have the battle ready by the time it is asked for.
    if (choices) Promise.all([import("./match.js"), loadCatalogue()]).catch(() => {});
  }, [choices]);
  useEffect(() => void (!invitation && dialog === "friend" && setDialog(null)), [Boolean(invitation)]);
  if (!choices) return html`<${Waiting} error=${error} />`;

  const team = teamToSend(choices, teamKey);
  const close = () => setDialog(null);
  async function invite() {
    await alter("invite:create", { team, map: mapToSend(choices) });
    setDialog("friend");
  }
  const rank = (place) => Math.round(1 + (4 * place) / Math.max(1, choices.levels.length - 1));
  return html`<div class="page lobby">
    <div class="backdrop"><${Poster} /></div>
    <section class="hero">
      <p class="eyebrow">Turn-based tactics</p>
      <h1>Three against three</h1>
      <p class="lead">Flank, stun and outwit the other team. You see the odds of every blow before you strike.</p>
      <${Send} class=${hasPlayed.get() ? "" : "primary large"} work=${playGuided}>
        <${Icon} name="learn" />Play a guided first battle
      <//>
    </section>
    <section class="panel play" aria-labelledby="play-title">
      <h2 id="play-title">Play a bot</h2>
      <div class="levels">
        ${choices.levels.map(
          ({ name, rating }, place) =>
            html`<${Send} class="level rank-${rank(place)}" work=${() => playBot({ level: name, team, map: mapToSend(choices) })}>
              <${Icon} name="level${rank(place)}" /><b>${titled(name)}</b><small>rated ${rating}</small>
            <//>`,
        )}
      </div>
      <div class="pickers">
        <${OwnTeamPicker} choices=${choices} />
        <${MapPicker} choices=${choices} />
      </div>
    </section>
    <div class="modes">
      <${Mode} icon="crown" title="Rated match" tag=${Send} work=${() => joinQueue(team)}>
        ${lobby ? `${lobby.online} online, ${lobby.queue.filter(({ bot }) => !bot).length} waiting` : "Join the queue"}
      <//>
      <${Mode} icon="friend" title="Play a friend" tag=${Send} work=${invite}>${invitation ? "Your link is open" : "Send them a link"}<//>
      <${Mode} icon="bot" title="Pick an AI" onClick=${() => setDialog("bot")}>Any agent, tuned by you<//>
      <${Mode} icon="watch" title="Watch two AIs" tag="a" href="#/watch">And read their minds<//>
    </div>
    <${Challengers} hosted=${choices.agents.filter(({ hosted }) => hosted)} online=${lobby?.bots ?? []} wish=${{ team, map: mapToSend(choices) }} />
    <div class="boxes">
      <${Box} icon="swords" title="Live matches"><${LiveMatches} lobby=${lobby} /><//>
      <${Box} icon="end_turn" title="Your history"><${History} /><//>
      <${Box} icon="trophy" title="Leaderboard"><${Leaderboard} revision=${revision} /><//>
      <${Box} icon="friend" title="Lobby chat"><${Chat} revision=${revision} /><//>
    </div>
    ${queued && html`<${Queue} lobby=${lobby} />`}
    ${dialog === "friend" && invitation && html`<${Invitation} invitation=${invitation} onClose=${close} />`}
    ${dialog === "bot" && html`<${CustomBot} choices=${choices} team=${team} map=${mapToSend(choices)} onClose=${close} />`}
    <footer>
      The rules are those of FOTM by Maksim Nasonov. Icons by Lorc, Delapouite and others at game-icons.net, CC BY 3.0.${" "}
      <a href="web/vendor/LICENCES.txt">Licences</a>
    </footer>
  </div>`;
}
