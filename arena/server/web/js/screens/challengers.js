// Other people's bots: those that the host runs, and those that are online for challenges.
import { html } from "../../vendor/preact.js";
import { call } from "../net.js";
import { Send } from "../send.js";
import { go, Icon, Name } from "../ui.js";
import { playBot } from "./setup.js";

async function challenge(wish) {
  const { match } = await call("challenge:send", wish);
  go(`/match/${match}`);
}

/** `wish` has the player's team and map. Nothing is drawn on a server that has no such bots. */
export function Challengers({ hosted, online, wish }) {
  if (!hosted.length && !online.length) return null;
  return html`<section class="panel challengers" aria-label="Bots to challenge">
    <h2><${Icon} name="bot" />Bots to challenge</h2>
    <ul class="rows">
      ${hosted.map(
        ({ name, summary }) => html`<li key="hosted ${name}">
          <span class="grow"><${Name} player=${{ name, bot: true }} /> <small class="dim">${summary}</small></span>
          <${Send} class="small" aria-label="Challenge ${name}" work=${() => playBot({ ...wish, agent: name })}>Challenge<//>
        </li>`,
      )}
      ${online.map(
        (bot) => html`<li key=${bot.id}>
          <span class="grow"><${Name} player=${bot} /> <small class="dim">Online, rated ${bot.rating}</small></span>
          ${
            bot.match
              ? html`<a href="#/match/${bot.match}">In a match: watch</a>`
              : html`<${Send} class="small" aria-label="Challenge ${bot.name}" work=${() => challenge({ ...wish, name: bot.name })}>Challenge<//>`
          }
        </li>`,
      )}
    </ul>
  </section>`;
}
