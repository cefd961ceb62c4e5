// Where a friend's link leads.
import { html } from "../../vendor/preact.js";
import { call } from "../net.js";
import { chosenTeam, useStore } from "../store.js";
import { Icon, Name, Waiting, attempt, go, useLoad, useTitle } from "../ui.js";
import { TeamPicker, loadChoices, teamToSend } from "./setup.js";

export default function Join({ path: [code = ""] }) {
  useTitle("An invitation");
  const teamKey = useStore(chosenTeam);
  const { data, error } = useLoad(() => Promise.all([call("invite:get", { code }), loadChoices()]), [code]);
  if (!data) return html`<${Waiting} error=${error} />`;
  const [{ host, map }, choices] = data;
  const accept = attempt(async () => {
    const { match } = await call("invite:accept", { code, team: teamToSend(choices, teamKey) });
    go(`/match/${match}`);
  });
  return html`<div class="page narrow">
    <section class="panel stack invitation">
      <span class="crest"><${Icon} name="friend" /></span>
      <h1><${Name} player=${host} /> challenges you</h1>
      <p class="dim">The map is ${map}. ${choices.maps[map]}</p>
      <${TeamPicker} choices=${choices} value=${teamKey} onChange=${chosenTeam.set} />
      <button class="primary large" onClick=${accept}><${Icon} name="swords" />Accept</button>
    </section>
  </div>`;
}
