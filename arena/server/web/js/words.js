// Numbers, units, actions and results as people read them.

export const titled = (id) => id.replaceAll("_", " ").replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
export const whole = (number) => Math.round(number).toLocaleString("en");
export const percent = (share, digits = 0) => `${+(share * 100).toFixed(digits)}%`;
export const span = ([low, high]) => (low === high ? whole(low) : `${whole(low)}–${whole(high)}`);
export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const brief = (number) => (Math.abs(number) >= 100 ? whole(number) : String(+number.toPrecision(3)));
/** "offensiveMove" and "unit_worth" as words. */
export const spaced = (name) =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();

export const teamOf = (index) => Math.floor(index / 3);
export const unitName = (view, index) => `${titled(view.units[index].role)} ${index}`;
export const sameCell = (a, b) => Boolean(a && b) && a[0] === b[0] && a[1] === b[1];
export const actionKey = ({ type, ability, target, to }) => [type, ability, target, to].join("|");

export const abilityAt = (catalogue, { id, rank = 1 }) => catalogue.abilities[id][rank - 1];
export const effectAt = (catalogue, { id, rank = 1 }) => catalogue.effects[id][rank - 1];
export const turnsLeft = (effect) => (effect.left ? `${count(effect.left, "turn")} left` : "lasts until removed");

export const actionIcon = (action) => action.ability ?? action.type;

export function actionText(action, view, catalogue) {
  if (action.type === "end_turn") return "End turn";
  if (action.type === "move") return `Move to ${action.to}`;
  const { name, jumps } = abilityAt(catalogue, { id: action.ability });
  if (action.to) return `${name} ${jumps ? "to" : "at"} ${action.to}`;
  return action.target === view.active ? name : `${name} on ${unitName(view, action.target)}`;
}

export function forecastText(forecast, catalogue) {
  const effectName = (id) => effectAt(catalogue, { id }).name;
  return [
    forecast.damage[1] > 0 && `${span(forecast.damage)} damage`,
    forecast.healing[1] > 0 && `heals ${span(forecast.healing)}`,
    forecast.dies !== "no" && (forecast.dies === "yes" ? "kills" : "may kill"),
    ...Object.entries(forecast.gains).map(
      ([id, turns]) => effectName(id) + (turns ? ` for ${count(turns, "turn")}` : ""),
    ),
    forecast.may_lose.length > 0 && `may lose ${forecast.may_lose.map(effectName).join(", ")}`,
    forecast.to && `moves to ${forecast.to}`,
    forecast.scorch > 0 && `burns for ${whole(forecast.scorch)} when the turn ends`,
  ].filter(Boolean);
}

const REASONS = {
  wipe_out: "The last of a team has fallen.",
  double_wipe_out: "Both teams fell together.",
  turn_limit: "The last turn ended with both teams standing.",
  survivors: "The last turn ended, and more survivors decided it.",
  resigned: "The match was resigned.",
  abandoned: "Too many turns were lost to the clock.",
  aborted: "It ended before both sides had played a turn, and is not rated.",
  stopped: "The match was stopped.",
};
export const reasonText = ({ reason }) => (Object.hasOwn(REASONS, reason) ? REASONS[reason] : titled(reason));

export const undecided = ({ reason }) => (reason === "aborted" ? "Aborted" : "Draw");

export function ago(seconds) {
  const past = Math.max(0, Date.now() / 1000 - seconds);
  const [size, unit] = past < 3600 ? [60, "minute"] : past < 86400 ? [3600, "hour"] : [86400, "day"];
  return past < 60 ? "just now" : `${count(Math.floor(past / size), unit)} ago`;
}

export const clockText = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
