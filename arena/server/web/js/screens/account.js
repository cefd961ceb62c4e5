// A player's name, password and preferences.
import { html, useState } from "../../vendor/preact.js";
import { refusal } from "../http.js";
import { logIn } from "../identity.js";
import { call } from "../net.js";
import { Form, Send } from "../send.js";
import { alter, refresh, session } from "../session.js";
import { SPEEDS, speed, useStore } from "../store.js";
import { Choice, Dialog, Icon, Name, toast, useLoad, useTitle } from "../ui.js";
import { titled } from "../words.js";

const Field = ({ label, ...rest }) =>
  html`<label class="field"><span>${label}</span><input required ...${rest} /></label>`;
const Password = ({ label = "Password", name = "password", fresh }) =>
  html`<${Field} label=${label} name=${name} type="password" minlength=${fresh && 8} autocomplete=${fresh ? "new-password" : "current-password"} />`;

/** `send` gets the form's fields by name. */
function Card({ title, send, done, children, ...rest }) {
  async function work(fields, form) {
    await send(fields);
    form.reset();
    toast(done);
  }
  return html`<${Form} class=${title ? "panel stack" : "stack"} aria-label=${title ?? rest.button} work=${work} ...${rest}>
    ${title && html`<h2>${title}</h2>`} ${children}
  <//>`;
}

async function leaveGuest({ name, password }) {
  await refresh();
  // A guest has no way back, so nobody could play on.
  if (session.get().match) throw refusal({ code: "in_match", message: "finish or resign your match first" });
  await logIn(name, password);
}

export default function Account() {
  useTitle("Account");
  const { player, muted } = useStore(session);
  const [deleting, setDeleting] = useState(false);
  useLoad(refresh, []);
  const change = (event) => (fields) => alter(event, fields);
  const unmute = (id) => () => alter("chat:mute", { player: id, muted: false });
  const erase = (fields) => call("account:delete", fields).then(() => setDeleting(false));
  return html`<div class="page narrow account">
    <section class="panel profile">
      <span class="crest"><${Icon} name="sentinel" /></span>
      <div>
        <h1><${Name} player=${player} /></h1>
        <p class="dim">${player.guest ? "A guest, known to this browser only" : "Registered"}</p>
        <p>Rated <b>${player.rating}</b> · in rated matches: ${player.wins} won, ${player.draws} drawn, ${player.losses} lost</p>
      </div>
    </section>
    <${Card} title="Name" button="Rename" send=${change("account:rename")} done=${player.guest ? "Renamed" : "Renamed. Log in with the new name from now on."}>
      <${Field} label="New name" name="name" maxlength="48" autocomplete="nickname" />
      ${!player.guest && html`<p class="dim">This is also the name that you log in with. The old one will no longer work.</p>`}
    <//>
    <section class="panel stack">
      <h2>Speed of battles</h2>
      <${Choice} label="Speed" options=${SPEEDS.map((one) => [one, titled(one)])} value=${useStore(speed)} onChange=${speed.set} />
    </section>
    ${
      player.guest
        ? html`<${Card} key="register" title="Keep this account" button="Register" kind="primary" send=${change("account:register")} done="Registered">
            <p class="dim">Add a password to log in as <bdi>${player.name}</bdi> anywhere, with your rating, teams and history.</p>
            <${Password} label="Password of at least 8 characters" fresh />
          <//>
          <${Card} key="login" title="Log in" button="Log in" send=${leaveGuest} done="Logged in">
            <p class="dim">This leaves the guest account behind, with its teams and history.</p>
            <${Field} label="Name" name="name" autocomplete="username" /><${Password} />
          <//>`
        : html`<${Card} key="password" title="Password" button="Change password" send=${change("account:password")} done="Password changed">
          <${Password} label="Current password" name="old" /><${Password} label="New password" name="new" fresh />
        <//>`
    }
    ${
      muted.length > 0 &&
      html`<section class="panel stack">
      <h2>Muted</h2>
      ${muted.map((one) => html`<p class="row"><${Name} player=${one} among=${muted} /><${Send} class="small" work=${unmute(one.id)}>Unmute<//></p>`)}
    </section>`
    }
    <div class="row">
      ${!player.guest && html`<${Send} work=${() => call("account:logout")}>Log out<//>`}
      <button class="quiet" onClick=${() => setDeleting(true)}>Delete this account</button>
    </div>
    ${
      deleting &&
      html`<${Dialog} title="Delete this account?" onClose=${() => setDeleting(false)}>
      <${Card} button="Delete for good" kind="danger" send=${erase} done="Deleted">
        <p>Your name, rating, teams and chat are erased. This cannot be undone.</p>
        ${!player.guest && html`<${Password} />`}
      <//>
    <//>`
    }
  </div>`;
}
