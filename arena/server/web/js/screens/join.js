// Where a friend's link leads.
import { html, useEffect, useState } from "../../vendor/preact.js";
import { call } from "../net.js";
import { useSend } from "../send.js";
import { session } from "../session.js";
import { chosenTeam, useStore } from "../store.js";
import { go, Icon, Name, useLiveLoad, useTitle, Waiting } from "../ui.js";
import { loadChoices, OwnTeamPicker, teamToSend } from "./setup.js";

const ASK_AGAIN = 2000;
const HOLD_UPS = { away: "is not connected", in_match: "is in another match" };

export default function Join({ path: [code = ""] }) {
  useTitle("An invitation");
  const me = useStore(session);
  const [holdUp, setHoldUp] = useState(null);
  const { data, error } = useLiveLoad(() => Promise.all([call("invite:get", { code }), loadChoices()]), [code]);
  const accept = useSend(async () => {
    try {
      const { match } = await call("invite:accept", { code, team: teamToSend(data[1], chosenTeam.get()) });
      go(`/match/${match}`);
    } catch (refused) {
      if (holdUp && refused.code === "offline") return;
      const why = !session.get().match && HOLD_UPS[refused.code];
      // An answer that comes after Stop waiting must not start the wait again.
      setHoldUp((now) => (holdUp && !now ? null : why));
      if (!why) throw refused;
    }
  });
  useEffect(() => {
    const timer = holdUp && setInterval(accept, ASK_AGAIN);
    return () => clearInterval(timer);
  }, [holdUp]);
  if (!data) return html`<${Waiting} error=${error} />`;

  const [{ host, map }, choices] = data;
  const mine = host.id === me.player.id;
  return html`<div class="page narrow">
    <section class="panel stack invitation">
      <span class="crest"><${Icon} name="friend" /></span>
      <h1>${mine ? "This is your own link" : html`<${Name} player=${host} /> challenges you`}</h1>
      <p class="dim">The match is not rated, and its map is ${map}. ${choices.maps[map]}</p>
      <${OwnTeamPicker} choices=${choices} />
      ${
        holdUp &&
        html`<p role="status"><bdi>${host.name}</bdi> ${holdUp}. Keep this page open, and the match starts when they are ready.</p>
          <button onClick=${() => setHoldUp(null)}>Stop waiting</button>`
      }
      ${
        !holdUp &&
        !mine &&
        html`<button class="primary large" aria-busy=${String(accept.busy)} onClick=${() => accept()}><${Icon} name="swords" />Accept</button>`
      }
    </section>
  </div>`;
}
