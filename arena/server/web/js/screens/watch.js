// Things to watch: two AIs, live matches, and replays from disk.
import { html, useState } from "../../vendor/preact.js";
import { call } from "../net.js";
import { Form } from "../send.js";
import { FileButton, go, Icon, useLiveLoad, useTitle, Waiting } from "../ui.js";
import { FinishedExhibitions, History, LiveMatches, useLobby } from "./lists.js";
import { openedFile } from "./replays.js";
import { BotPicker, loadChoices, MapPicker, mapToSend, teamToSend } from "./setup.js";

// Quicker than any speed but instant, so that the watcher's own Speed sets the pace throughout.
const PACE = 0.15;

function Exhibition({ choices }) {
  const usual = (name) => ({
    agent: (choices.agents.find((one) => one.name === name) ?? choices.agents[0]).name,
    team: "",
  });
  const [bots, setBots] = useState([usual("tree"), usual("mlp")]);
  const start = async () => {
    const sides = bots.map((bot) => ({ ...bot, team: teamToSend(choices, bot.team) }));
    const { match } = await call("match:exhibit", {
      bots: sides,
      map: mapToSend(choices),
      pace: PACE,
    });
    go(`/match/${match}`);
  };
  return html`<${Form} class="panel stack" work=${start} kind="primary large" button=${html`<${Icon} name="swords" />Start the match`}>
    <h2><${Icon} name="bot" />Two AIs</h2>
    <div class="pickers">
      ${["Blue", "Red"].map(
        (label, team) => html`<div class="stack corner ${team ? "foe" : "ally"}">
          <${BotPicker} label=${label} choices=${choices} bot=${bots[team]} onChange=${(bot) => setBots(bots.with(team, bot))} />
        </div>`,
      )}
    </div>
    <${MapPicker} choices=${choices} />
  <//>`;
}

export default function Watch() {
  useTitle("Watch");
  const lobby = useLobby();
  const { data: choices, error } = useLiveLoad(loadChoices, []);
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
        <section class="panel"><h2><${Icon} name="bot" />Finished AI matches</h2><${FinishedExhibitions} lobby=${lobby} /></section>
        <section class="panel">
          <h2><${Icon} name="end_turn" />Your replays</h2>
          <${History} />
          <${FileButton} onFile=${open}>Open a replay file<//>
        </section>
      </div>
    </div>
  </div>`;
}
