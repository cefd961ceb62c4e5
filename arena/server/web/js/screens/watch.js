// Things to watch: two AIs, live matches, and replays from disk.
import { html, useState } from "../../vendor/preact.js";
import { call } from "../net.js";
import { tempo } from "../store.js";
import { FileButton, Icon, Waiting, attempt, go, useLoad, useTitle } from "../ui.js";
import { History, LiveMatches, useLobby } from "./lists.js";
import { openedFile } from "./replays.js";
import { BotPicker, MapPicker, loadChoices, mapToSend, teamToSend } from "./setup.js";

function Exhibition({ choices }) {
  const usual = (name) => ({
    agent: (choices.agents.find((one) => one.name === name) ?? choices.agents[0]).name,
    team: "",
  });
  const [bots, setBots] = useState([usual("tree"), usual("mlp")]);
  const start = attempt(async (event) => {
    event.preventDefault();
    const sides = bots.map((bot) => ({ ...bot, team: teamToSend(choices, bot.team) }));
    const { match } = await call("match:exhibit", {
      bots: sides,
      map: mapToSend(choices),
      pace: Math.max(0.1, 0.7 * tempo()),
    });
    go(`/match/${match}`);
  });
  return html`<form class="panel stack" onSubmit=${start}>
    <h2><${Icon} name="bot" />Two AIs</h2>
    <div class="pickers">
      ${["Blue", "Red"].map(
        (label, team) => html`<div class="stack corner ${team ? "foe" : "ally"}">
          <${BotPicker} label=${label} choices=${choices} bot=${bots[team]} onChange=${(bot) => setBots(bots.with(team, bot))} />
        </div>`,
      )}
    </div>
    <${MapPicker} choices=${choices} />
    <button class="primary large"><${Icon} name="swords" />Start the match</button>
  </form>`;
}

export default function Watch() {
  useTitle("Watch");
  const lobby = useLobby();
  const { data: choices, error } = useLoad(loadChoices, []);
  if (!choices) return html`<${Waiting} error=${error} />`;
  function open(file) {
    openedFile.set(file);
    go("/replay/file");
  }
  return html`<div class="page">
    <h1>Watch</h1>
    <p class="lead">Set two AIs on each other and see why they choose what they do, or study a finished battle.</p>
    <div class="split">
      <${Exhibition} choices=${choices} />
      <div class="stack">
        <section class="panel"><h2><${Icon} name="swords" />Live matches</h2><${LiveMatches} lobby=${lobby} /></section>
        <section class="panel">
          <h2><${Icon} name="end_turn" />Replays</h2>
          <${History} />
          <${FileButton} onFile=${open}>Open a replay file<//>
        </section>
      </div>
    </div>
  </div>`;
}
