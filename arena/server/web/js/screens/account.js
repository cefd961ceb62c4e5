// A player's name, password and preferences.
import { html, useEffect, useState } from "../../vendor/preact.js";
import { refusal } from "../http.js";
import { account, call, logIn, refreshAccount } from "../net.js";
import { SPEEDS, speed, useStore } from "../store.js";
import { Choice, Dialog, Icon, Name, attempt, toast, useTitle } from "../ui.js";
import { titled } from "../words.js";

const Field = ({ label, ...rest }) =>
  html`<label class="field"><span>${label}</span><input required ...${rest} /></label>`;
const Password = ({ label = "Password", name = "password", fresh }) =>
  html`<${Field} label=${label} name=${name} type="password" minlength=${fresh && 8} autocomplete=${fresh ? "new-password" : "current-password"} />`;

/** `send` gets the form's fields by name. */
function Form({ title, button, send, done, kind = "", children }) {
  const submit = attempt(async (event) => {
    event.preventDefault();
    await send(Object.fromEntries(new FormData(event.target)));
    event.target.reset();
    toast(done);
  });
  return html`<form class=${title ? "panel stack" : "stack"} aria-label=${title ?? button} onSubmit=${submit}>
    ${title && html`<h2>${title}</h2>`} ${children}
    <button class=${kind}>${button}</button>
  </form>`;
}

export default function Account() {
  useTitle("Account");
  const { player, muted } = useStore(account);
  const [deleting, setDeleting] = useState(false);
  useEffect(() => void refreshAccount().catch(() => {}), []);
  const change = (event) => (fields) => call(event, fields).then(refreshAccount);
  const leaveGuest = async ({ name, password }) => {
    // A guest has no way back, so nobody could play on.
    if ((await refreshAccount()).match) throw refusal({ code: "in_match", message: "finish or resign your match first" });
    await logIn(name, password);
  };
  const unmute = (id) => attempt(() => change("chat:mute")({ player: id, muted: false }));
  const erase = (fields) => call("account:delete", fields).then(() => setDeleting(false));
  return html`<div class="page narrow account">
    <section class="panel profile">
      <span class="crest"><${Icon} name="sentinel" /></span>
      <div>
        <h1><${Name} player=${player} /></h1>
        <p class="dim">${player.guest ? "A guest, known to this browser only" : "Registered"}</p>
        <p>Rated <b>${player.rating}</b> · ${player.wins} won, ${player.draws} drawn, ${player.losses} lost</p>
      </div>
    </section>
    <${Form} title="Name" button="Rename" send=${change("account:rename")} done="Renamed">
      <${Field} label="New name" name="name" maxlength="48" autocomplete="nickname" />
    <//>
    <section class="panel stack">
      <h2>Speed of battles</h2>
      <${Choice} label="Speed" options=${SPEEDS.map((one) => [one, titled(one)])} value=${useStore(speed)} onChange=${speed.set} />
    </section>
    ${
      player.guest
        ? html`<${Form} key="register" title="Keep this account" button="Register" kind="primary" send=${change("account:register")} done="Registered">
            <p class="dim">Add a password to log in as <bdi>${player.name}</bdi> anywhere, with your rating, teams and history.</p>
            <${Password} label="Password of at least 8 characters" fresh />
          <//>
          <${Form} key="login" title="Log in" button="Log in" send=${leaveGuest} done="Logged in">
            <p class="dim">This leaves the guest account behind, with its teams and history.</p>
            <${Field} label="Name" name="name" autocomplete="username" /><${Password} />
          <//>`
        : html`<${Form} key="password" title="Password" button="Change password" send=${change("account:password")} done="Password changed">
          <${Password} label="Current password" name="old" /><${Password} label="New password" name="new" fresh />
        <//>`
    }
    ${
      muted.length > 0 &&
      html`<section class="panel stack">
      <h2>Muted</h2>
      ${muted.map((one) => html`<p class="row"><${Name} player=${one} /><button class="small" onClick=${unmute(one.id)}>Unmute</button></p>`)}
    </section>`
    }
    <div class="row">
      ${!player.guest && html`<button onClick=${attempt(() => call("account:logout"))}>Log out</button>`}
      <button class="quiet" onClick=${() => setDeleting(true)}>Delete this account</button>
    </div>
    ${
      deleting &&
      html`<${Dialog} title="Delete this account?" onClose=${() => setDeleting(false)}>
      <${Form} button="Delete for good" kind="danger" send=${erase} done="Deleted">
        <p>Your name, rating, teams and chat are erased. This cannot be undone.</p>
        ${!player.guest && html`<${Password} />`}
      <//>
    <//>`
    }
  </div>`;
}
