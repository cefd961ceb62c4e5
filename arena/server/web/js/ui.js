// Small pieces that every screen uses.
import { ICONS } from "../vendor/icons.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { spendPress, wasClicked } from "./presses.js";
import { link, store, useStore } from "./store.js";

export const iconPath = (name) => (Object.hasOwn(ICONS, name) ? ICONS[name] : ICONS.unknown);

export const Icon = ({ name, label }) =>
  html`<svg class="icon" viewBox="0 0 512 512" role=${label && "img"} aria-label=${label} aria-hidden=${!label}>
    <path d=${iconPath(name)} />
  </svg>`;

export const Portrait = ({ role, side = "plain", number }) =>
  html`<span class="portrait ${side} role-${role}">
    <span class="face"><${Icon} name=${role} /></span>
    ${number !== undefined && html`<b aria-hidden="true">${number}</b>`}
  </span>`;

/** A name is isolated, so that one written right to left cannot reorder its line. Guests may share one `among` a list. */
export function Name({ player, among = [] }) {
  const isShared = player.guest && among.some(({ id, name }) => name === player.name && id !== player.id);
  return html`<bdi class="name">${player.name}</bdi>${
    isShared &&
    player.id &&
    html`<small class="guest" title="One of several guests of this name">#${player.id.slice(0, 4)}</small>`
  }${player.bot && html` <span class="tag">AI</span>`}`;
}

export const classes = (...names) => names.filter(Boolean).join(" ");
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
export function go(path) {
  location.hash = path;
}

/** Have the address follow the screen, so that a reload comes back here, without a new entry in the history. */
export function useAddress(path) {
  useLayoutEffect(() => {
    try {
      if (path) history.replaceState(null, "", `#${path}`);
    } catch {} // Safari allows only so many in a row, and a later one will get through.
  }, [path]);
}

const notice = store(null);
const openDialogs = store(0);

/** One with an `offer`, {label, run}, stays until it is answered or the screen changes. */
export function toast(text, kind = "info", offer = null) {
  const shown = { text, kind, offer };
  notice.set(shown);
  if (!offer) setTimeout(() => notice.get() === shown && notice.set(null), kind === "error" ? 8000 : 3500);
}

export const dropOffer = () => notice.get()?.offer && notice.set(null);
addEventListener("hashchange", dropOffer);

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** As a popover it shows above an open dialog. */
export function OnTop({ children, ...rest }) {
  const element = useRef();
  const dialogs = useStore(openDialogs);
  useLayoutEffect(() => {
    element.current.togglePopover(false);
    element.current.togglePopover(true);
  }, [dialogs]);
  return html`<p ref=${element} popover="manual" ...${rest}>${children}</p>`;
}

/** Outside an open dialog nothing can be pressed, so that shows them instead. */
export function Toasts({ inDialog = false }) {
  const shown = useStore(notice);
  const isMine = useStore(openDialogs) > 0 === inDialog;
  return html`<div role="status" class="toasts">
    ${
      shown &&
      isMine &&
      html`<${OnTop} key=${shown} class="toast ${shown.kind}">
        ${shown.text}
        ${
          shown.offer &&
          html`<button type="button" class="small" onClick=${shown.offer.run}>${shown.offer.label}</button>
            <button type="button" class="small quiet" aria-label="Dismiss" onClick=${dropOffer}>✕</button>`
        }
      <//>`
    }
  </div>`;
}

/** Whoever shows it decides when it goes: `onClose` only asks. */
export function Dialog({ title, onClose, children, kind = "" }) {
  const element = useRef();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    element.current.showModal();
    spendPress();
    openDialogs.set(openDialogs.get() + 1);
    return () => {
      spendPress();
      openDialogs.set(openDialogs.get() - 1);
      setTimeout(() => opener?.focus());
    };
  }, []);
  const close = () => onClose();
  function onEscape() {
    element.current?.showModal();
    close();
  }
  return html`<dialog ref=${element} class=${kind} aria-label=${title} onclose=${onEscape} onClick=${(event) => event.target === element.current && close()}>
    <div class="dialog-body">
      <h2>${title}</h2>
      ${children}
      <button class="close quiet" aria-label="Close" onClick=${close}>✕</button>
      <${Toasts} inDialog />
    </div>
  </dialog>`;
}

/** One choice among a few, as a row of buttons. `options` are [value, label] pairs. */
export const Choice = ({ label, options, value, onChange, kind = "segments" }) =>
  html`<div class=${kind} role="group" aria-label=${label}>
    ${options.map(
      ([option, text]) =>
        html`<button type="button" aria-pressed=${String(option === value)} onClick=${() => onChange(option)}>
          ${text}
        </button>`,
    )}
  </div>`;

export const Select = ({ label, options, value, onChange }) =>
  html`<label class="field">
    <span>${label}</span>
    <select value=${value} onChange=${(event) => onChange(event.target.value)}>
      ${options.map(([option, text]) => html`<option value=${option} selected=${option === value}>${text}</option>`)}
    </select>
  </label>`;

export function FileButton({ onFile, children }) {
  const input = useRef();
  function open() {
    spendPress();
    input.current.click();
  }
  const onChange = (event) => {
    const [file] = event.target.files;
    if (file) onFile(file);
    event.target.value = "";
  };
  return html`<button aria-busy=${String(Boolean(onFile.busy))} onClick=${open}>${children}</button>
    <input ref=${input} type="file" accept=".json,application/json" hidden onChange=${onChange} />`;
}

export function download(name, content) {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  anchor.download = name;
  anchor.click();
  spendPress();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 10_000);
}

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Link copied");
  } catch {
    prompt("Copy this link", text); // Only secure pages have a clipboard.
  }
}

/**
 * {data, error} from an async function, which is given an AbortSignal. It runs again when `inputs` change, and old data
 * stays meanwhile, as `stale`. An error has a `retry`, and one that a lost connection caused is retried unasked.
 */
export function useLoad(load, inputs) {
  const [state, setState] = useState({});
  const [tries, setTries] = useState(0);
  const { epoch } = useStore(link);
  function retry() {
    setState((old) => ({ ...old, error: undefined }));
    setTries((count) => count + 1);
  }
  useEffect(() => {
    const asking = new AbortController();
    const settle = (next) => asking.signal.aborted || setState(next);
    Promise.resolve(load(asking.signal)).then(
      (data) => settle({ data, inputs }),
      (error) =>
        settle((old) => ({ ...(error.code === "offline" ? old : { inputs }), error: Object.assign(error, { retry }) })),
    );
    return () => asking.abort();
  }, [...inputs, tries]);
  useEffect(() => void (state.error && retry()), [epoch]);
  return { ...state, stale: !state.inputs || inputs.some((input, index) => input !== state.inputs[index]) };
}

/** The same, for what the server may change while the page cannot hear it. */
export const useLiveLoad = (load, inputs) => useLoad(load, [...inputs, useStore(link).epoch]);

const Retry = ({ error }) => error.retry && html`<button class="small" onClick=${error.retry}>Try again</button>`;

export const Failure = ({ error }) =>
  html`<p class="refusal" role="alert">${sentence(error.message)} <${Retry} error=${error} /></p>`;

export const Waiting = ({ error, back = "#/" }) =>
  error
    ? html`<div class="waiting" role="alert">
        <h1>That did not work</h1>
        <p>${sentence(error.message)}</p>
        <div class="row"><${Retry} error=${error} /><a class="button" href=${back}>Go back</a></div>
      </div>`
    : html`<div class="waiting loading" role="status"><${Icon} name="swords" /> Loading…</div>`;

const keyName = ({ key, ctrlKey, metaKey, shiftKey }) =>
  (ctrlKey || metaKey ? `ctrl+${shiftKey ? "shift+" : ""}` : "") + (key.length === 1 ? key.toLowerCase() : key);

/** Shortcuts by `event.key`, or as "ctrl+z", except in the elements that have their own use for keys. */
export function useKeys(keys, except = "input:not([type=range]), select, textarea, dialog") {
  const latest = useRef();
  latest.current = keys;
  useLayoutEffect(() => {
    const onKey = (event) => {
      const run = latest.current[keyName(event)];
      if (!run || event.altKey || event.defaultPrevented || event.target.closest(except)) return;
      const control = [" ", "Enter"].includes(event.key) && event.target.closest("button, summary, a");
      if (control && !wasClicked(control)) return; // Someone tabbed to it, in order to press it.
      if (control) control.blur();
      event.preventDefault();
      // A key held down must not end turn after turn.
      if (!event.repeat || event.key.startsWith("Arrow")) run();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

/** Redraw every so often. */
export function useTick(milliseconds) {
  const [, redraw] = useState();
  useEffect(() => {
    const timer = setInterval(() => redraw({}), milliseconds);
    return () => clearInterval(timer);
  }, [milliseconds]);
}

export function useTitle(title) {
  useEffect(() => {
    document.title = title ? `${title} · Arena` : "Arena";
  }, [title]);
}

/** A ref for a list that stays at its end as lines arrive, unless the reader has scrolled back. */
export function useTail(last) {
  const list = useRef();
  const following = useRef(true);
  const follow = () => following.current && list.current?.scrollTo(0, list.current.scrollHeight);
  useLayoutEffect(() => {
    const box = list.current;
    let top = 0;
    // Only scrolling back lets go of the end. A change of size must not.
    box.onscroll = () => {
      const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 60;
      [following.current, top] = [atEnd || (following.current && box.scrollTop >= top), box.scrollTop];
    };
    const sizes = new ResizeObserver(follow);
    sizes.observe(box);
    return () => sizes.disconnect();
  }, []);
  useLayoutEffect(() => void follow(), [last]);
  return list;
}
