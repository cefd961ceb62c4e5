// The arena floor and its walls, and where a cell lies on them.
import { html, useMemo } from "../../vendor/preact.js";
import { iconPath } from "../ui.js";

export const SIDE = 10;
export const CELL = 64;
export const RIM = 20;
const SIZE = SIDE * CELL;
export const VIEW_BOX = `${-RIM} ${-RIM} ${SIZE + 2 * RIM} ${SIZE + 2 * RIM}`;
const LINE = [...Array(SIDE).keys()];
export const ALL_CELLS = LINE.flatMap((x) => LINE.map((y) => [x, y]));

/** Team 1 sees the board turned round, so that everyone starts at the bottom left. It is its own inverse. */
export const turned = (cell, flipped) => (flipped ? cell.map((value) => SIDE - 1 - value) : cell);
export const centre = (cell, flipped) => turned(cell, flipped).map((value) => (value + 0.5) * CELL);

export const Glyph = ({ name, size, x = 0, y = 0, kind = "glyph" }) =>
  html`<path
    class=${kind}
    d=${iconPath(name)}
    transform="translate(${x - size / 2} ${y - size / 2}) scale(${size / 512})"
  />`;

const noise = (x, y, salt) => {
  const wave = Math.sin(x * 127.1 + y * 311.7 + salt * 74.7) * 43758.5453;
  return wave - Math.floor(wave);
};
const CRACKS = ["M6 20l10 5 4 11 9 3M20 36l-5 8", "M58 12l-11 7-2 10-9 5M45 29l7 6", "M24 60l4-11 10-4 2-8", "M40 4l-3 10 6 7"];

function Flagstone([x, y]) {
  const light = 23 + ((x + y) % 2) * 2.6 + noise(x, y, 1) * 2.6;
  const crack = CRACKS[Math.floor(noise(x, y, 2) * 22)];
  return html`<g transform="translate(${x * CELL} ${y * CELL})">
    <rect x="1" y="1" width="62" height="62" rx="4" fill="hsl(${218 + noise(x, y, 3) * 14} 13% ${light}%)" />
    <path class="bevel" d="M3 60V6q0-3 3-3h54" />
    ${crack && html`<path class="crack" d=${crack} />`}
    <circle class="pebble" cx=${8 + noise(x, y, 4) * 48} cy=${8 + noise(x, y, 5) * 48} r=${noise(x, y, 6) * 2} />
  </g>`;
}

const glow = (id, colour, opacity, x, y, r) =>
  html`<radialGradient id=${id} cx=${x} cy=${y} r=${r}>
    <stop offset="0" stop-color=${colour} stop-opacity=${opacity} />
    <stop offset="1" stop-color=${colour} stop-opacity="0" />
  </radialGradient>`;

export function Floor({ flipped }) {
  const draw = () => html`<g>
    <defs>
      ${glow("home", "#2f9bff", 0.3, 0, 1, 0.6)} ${glow("away", "#ff5236", 0.27, 1, 0, 0.6)}
      ${glow("lamp", "#ffd9a0", 0.15, 0.5, 0.5, 0.6)} ${glow("gloss", "#fff", 0.3, 0.35, 0.15, 0.8)}
      <linearGradient id="stone" x2="0.4" y2="1">
        <stop offset="0" stop-color="#a39a8b" /><stop offset="1" stop-color="#756d62" />
      </linearGradient>
      <pattern id="hatch" width="9" height="9" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <rect width="9" height="9" fill="#0007" /><rect width="2" height="9" fill="#ffffff26" />
      </pattern>
    </defs>
    <rect class="rim" x=${1 - RIM} y=${1 - RIM} width=${SIZE + 2 * RIM - 2} height=${SIZE + 2 * RIM - 2} rx="14" />
    <rect class="grout" x="-1" y="-1" width=${SIZE + 2} height=${SIZE + 2} rx="5" />
    ${ALL_CELLS.map(Flagstone)}
    <g class="emblem" transform="translate(${SIZE / 2} ${SIZE / 2})">
      <circle r="150" /><circle r="136" stroke-dasharray="3 14" stroke-width="9" /><circle r="122" />
      <${Glyph} name="swords" size=${170} />
    </g>
    ${["home", "away", "lamp"].map((id) => html`<rect width=${SIZE} height=${SIZE} fill="url(#${id})" />`)}
    <g class="ruler">
      ${LINE.map((index) => {
        const [along] = centre([index, index], flipped);
        return html`<text x=${along} y=${SIZE + 14}>${index}</text><text x="-10" y=${along + 4}>${index}</text>`;
      })}
    </g>
  </g>`;
  return useMemo(draw, [flipped]);
}

function Wall([x, y]) {
  const crack = CRACKS[Math.floor(noise(x, y, 7) * CRACKS.length)];
  return html`<g class="wall" transform="translate(${x * CELL} ${y * CELL})">
    <rect class="shade" x="5" y="8" width="64" height="61" rx="8" />
    <rect class="front" x="1" y="10" width="62" height="53" rx="5" />
    <path class="mortar" d="M1 53h62M17 44v9M45 44v9M31 53v10" />
    <rect class="cap" x="1" y="-7" width="62" height="51" rx="5" fill="url(#stone)" />
    <rect class="inlay" x="8" y="0" width="48" height="37" rx="3" />
    <path class="crack" transform="translate(0 -6) scale(1 .78)" d=${crack} />
  </g>`;
}

export function Walls({ walls, flipped }) {
  const draw = () => {
    const backToFront = walls.map((cell) => turned(cell, flipped)).sort((a, b) => a[1] - b[1] || a[0] - b[0]);
    return html`<g>${backToFront.map(Wall)}</g>`;
  };
  return useMemo(draw, [String(walls), flipped]);
}
