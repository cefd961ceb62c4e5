// What the player is waiting for, or is wanted for, shown on whichever screen they are.
import { html } from "../../vendor/preact.js";
import { home } from "../http.js";
import { change } from "../identity.js";
import { Send } from "../send.js";
import { alter, leaveQueue, session } from "../session.js";
import { useStore } from "../store.js";
import { copy, useTick } from "../ui.js";
import { clockText, titled } from "../words.js";

export const linkTo = ({ code }) => `${home}#/join/${code}`;
export const withdraw = () => alter("invite:cancel");

export function Waited() {
  const { waited, at } = useStore(session);
  useTick(500);
  return clockText(waited + (performance.now() - at) / 1000);
}

export function invitationText({ team, map }) {
  const named = team === "random" ? "random builds" : (team?.name ?? (team ? titled(team) : "a preset by lot"));
  return html`You play <bdi>${named}</bdi>, on the ${map} map.`;
}

const Bar = ({ label, children }) => html`<div class="pending" role="region" aria-label=${label}>${children}</div>`;

/** `place` is the screen on show, which draws its own part of this. */
export function Pending({ place }) {
  const { match, queued, invitation, offers, player } = useStore(session);
  const changed = useStore(change);
  const offer = offers.find((one) => place !== `match/${one.match}`);
  return html`${
    changed &&
    html`<${Bar} label="Change of account">
      <p role="alert">${changed}</p>
      ${player.guest && html`<a href="#/account">Log in</a>`}
      <button class="small" onClick=${() => change.set(null)}>OK</button>
    <//>`
  }
  ${match && place !== `match/${match}` && html`<a class="resume" href="#/match/${match}">Your match is under way. Return to it</a>`}
  ${
    queued &&
    place !== "/" &&
    html`<${Bar} label="Search">
      <p>Looking for a rated opponent: <${Waited} /></p>
      <${Send} class="small" work=${leaveQueue}>Stop looking<//>
    <//>`
  }
  ${
    invitation &&
    !/^(match|replay)\//.test(place) &&
    html`<${Bar} label="Open link">
      <p>Your link for a friend is open. ${invitationText(invitation)}</p>
      <button class="small" onClick=${() => copy(linkTo(invitation))}>Copy the link</button>
      <${Send} class="small" work=${withdraw}>Withdraw<//>
    <//>`
  }
  ${
    offer &&
    !match &&
    html`<${Bar} label="Offer">
      <p>${offer.mine ? html`You have offered <bdi>${offer.opponent}</bdi>` : html`<bdi>${offer.opponent}</bdi> offers you`} an unrated rematch.</p>
      <${Send} class="small" work=${offer.mine ? withdraw : () => alter("match:rematch", { match: offer.match })}>
        ${offer.mine ? "Withdraw" : "Accept the rematch"}
      <//>
    <//>`
  }`;
}
