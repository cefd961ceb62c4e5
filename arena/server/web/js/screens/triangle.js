// The attribute triangle, with a slider for each corner as the keyboard's way to the same point.
import { html } from "../../vendor/preact.js";
import { titled } from "../words.js";

const CORNERS = { strength: [130, 24], dexterity: [22, 211], intellect: [238, 211] };
const NAMES = Object.keys(CORNERS);

/** The same proportions as whole numbers out of about 100. */
function outOf100(weights) {
  const total = NAMES.reduce((sum, name) => sum + weights[name], 0);
  return Object.fromEntries(NAMES.map((name) => [name, Math.round((100 * weights[name]) / total)]));
}

/** A corner's weight is the area of the triangle that the point makes with the other two. */
function weightsAt({ x, y }) {
  const area = (index) => {
    const [[ax, ay], [bx, by]] = [1, 2].map((turn) => CORNERS[NAMES[(index + turn) % 3]]);
    return Math.max(0, (bx - x) * (ay - y) - (ax - x) * (by - y));
  };
  return outOf100(Object.fromEntries(NAMES.map((name, index) => [name, area(index)])));
}

export function Triangle({ weights, attributes, onChange }) {
  const shares = outOf100(weights);
  const point = [0, 1].map((axis) => NAMES.reduce((sum, name) => sum + (shares[name] * CORNERS[name][axis]) / 100, 0));
  function drag(event) {
    if (!event.buttons) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    onChange(
      weightsAt(
        new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse()),
      ),
    );
  }
  function slide(name, share) {
    const [first, second] = NAMES.filter((other) => other !== name);
    const others = shares[first] + shares[second];
    const part = Math.round((100 - share) * (others ? shares[first] / others : 0.5));
    onChange({ [name]: share, [first]: part, [second]: 100 - share - part });
  }
  const outline = Object.values(CORNERS).join(" ");
  return html`<div class="triangle">
    <svg viewBox="0 0 260 236" aria-hidden="true" onPointerDown=${drag} onPointerMove=${drag}>
      <polygon class="ground" points=${outline} />
      ${NAMES.map((name) => {
        const [x, y] = CORNERS[name];
        return html`<g class=${name}>
          <radialGradient id="towards-${name}" gradientUnits="userSpaceOnUse" cx=${x} cy=${y} r="190">
            <stop offset="0" stop-opacity="0.85" /><stop offset="1" stop-opacity="0" />
          </radialGradient>
          <polygon points=${outline} fill="url(#towards-${name})" />
          <path d="M${x} ${y}L${point}" />
          <text x=${Math.max(34, Math.min(226, x))} y=${y + (y < 100 ? -9 : 19)}>${titled(name)}</text>
        </g>`;
      })}
      <circle class="handle" cx=${point[0]} cy=${point[1]} r="9" />
    </svg>
    ${NAMES.map(
      (name) => html`<label class="slider ${name}">
        <span>${titled(name)}</span>
        <input type="range" min="0" max="100" value=${shares[name]} onInput=${(event) => slide(name, event.target.valueAsNumber)} />
        <b data-attribute=${name}>${attributes?.[name]}</b>
      </label>`,
    )}
  </div>`;
}
