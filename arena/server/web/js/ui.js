// Small pieces that every screen uses.
import { ICONS } from "../vendor/icons.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { store, useStore } from "./store.js";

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

/** A name is isolated, so that one written right to left cannot reorder its line. */
export const Name = ({ player }) =>
  html`<bdi class="name">${player.name}</bdi>${player.bot && html` <span class="tag">AI</span>`}`;

export const classes = (...names) => names.filter(Boolean).join(" ");
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
export const go = (path) => (location.hash = path);

const notice = store(null);

export function toast(text, kind = "info") {
  const shown = { text, kind };
  notice.set(shown);
  setTimeout(() => notice.get() === shown && notice.set(null), kind === "error" ? 8000 : 3500);
}

/** An event handler that reports its failure. */
export const attempt =
  (work) =>
  async (...given) => {
    try {
      return await work(...given);
    } catch (error) {
      if (!error.code) throw error;
      toast(sentence(error.message), "error");
    }
  };

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function Toasts() {
  const shown = useStore(notice);
  const region = useRef();
  // As a popover it shows above an open dialog.
  useLayoutEffect(() => {
    region.current?.showPopover?.();
  }, [shown]);
  return html`<div role="status">
    ${shown && html`<p ref=${region} key=${shown} popover="manual" class="toast ${shown.kind}">${shown.text}</p>`}
  </div>`;
}

export function Dialog({ title, onClose, children, kind = "" }) {
  const element = useRef();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    element.current.showModal();
    return () => setTimeout(() => opener?.focus());
  }, []);
  const onClick = (event) => event.target === element.current && onClose();
  return html`<dialog ref=${element} class=${kind} aria-label=${title} onclose=${onClose} onClick=${onClick}>
    <div class="dialog-body">
      <h2>${title}</h2>
      ${children}
      <button class="close quiet" aria-label="Close" onClick=${onClose}>✕</button>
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
  const onChange = (event) => {
    const [file] = event.target.files;
    if (file) onFile(file);
    event.target.value = "";
  };
  return html`<button onClick=${() => input.current.click()}>${children}</button>
    <input ref=${input} type="file" accept=".json,application/json" hidden onChange=${onChange} />`;
}

export function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Link copied");
  } catch {
    prompt("Copy this link", text); // Only secure pages have a clipboard.
  }
}

/** {data, error} from an async function, run again when `inputs` change. Old data stays meanwhile, as `stale`. */
export function useLoad(load, inputs) {
  const [state, setState] = useState({});
  useEffect(() => {
    let wanted = true;
    Promise.resolve(load()).then(
      (data) => wanted && setState({ data, inputs }),
      (error) => wanted && setState({ error, inputs }),
    );
    return () => (wanted = false);
  }, inputs);
  return { ...state, stale: !state.inputs || inputs.some((input, index) => input !== state.inputs[index]) };
}

export const Waiting = ({ error, back = "#/" }) =>
  error
    ? html`<div class="waiting" role="alert">
        <h1>That did not work</h1>
        <p>${sentence(error.message)}</p>
        <a class="button" href=${back}>Go back</a>
      </div>`
    : html`<div class="waiting loading" role="status"><${Icon} name="swords" /> Loading…</div>`;

/** Shortcuts by `event.key`, except while typing or in a dialog. */
export function useKeys(keys) {
  const latest = useRef();
  latest.current = keys;
  useLayoutEffect(() => {
    const onKey = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
      if (event.target.closest("input:not([type=range]), select, textarea, dialog")) return;
      const run = latest.current[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      const ownsKey = event.key === " " && event.target.closest("button, summary");
      if (!run || ownsKey) return;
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
  const box = list.current;
  const atEnd = !box || box.scrollHeight - box.scrollTop - box.clientHeight < 60;
  useLayoutEffect(() => {
    if (atEnd && list.current) list.current.scrollTop = list.current.scrollHeight;
  }, [last]);
  return list;
}
