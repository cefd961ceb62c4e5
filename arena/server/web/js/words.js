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

const POWERS = { attack_power: "physical damage", spell_power: "magic damage and healing" };

/** `stats` has a [before, after] for each name. */
export const statsText = (stats) =>
  Object.entries(stats)
    .map(([name, [before, after]]) => {
      const shown = (value) => (name === "initiative" ? whole(value) : percent(value, 1));
      if (shown(before) === shown(after)) return `${spaced(name)} stays ${shown(before)}`;
      const more = (1 + after) / (1 + before) - 1;
      const so = POWERS[name] ? ` (${percent(Math.abs(more), 1)} ${more < 0 ? "less" : "more"} ${POWERS[name]})` : "";
      return `${spaced(name)} ${shown(before)} → ${shown(after)}${so}`;
    })
    .join(", ");

/** As <bdi> does, for a name in a script that may run right to left. */
export const isolated = (name) => (/[\u0590-\uffff]/.test(name) ? `\u2068${name}\u2069` : name);

/** A side's player, with its colour if the name alone would not tell. */
export function sideName(players, team, home) {
  const colour = players[0].name === players[1].name ? ` (${team === home ? "blue" : "red"})` : "";
  return isolated(players[team].name) + colour;
}

export const KINDS = {
  queue: "Rated",
  bot: "Unrated",
  friend: "Unrated",
  challenge: "Unrated",
  exhibition: "AI against AI",
};

const REASONS = {
  wipe_out: "The last of a team has fallen.",
  double_wipe_out: "Both teams fell together.",
  turn_limit: "The last turn ended with both teams standing.",
  survivors: "The last turn ended, and more survivors decided it.",
  abandoned: "Both sides lost too many turns to the clock.",
  aborted: "It ended before both sides had played a turn, and is not rated.",
  stopped: "Whoever started it has left, or started another.",
};
const LOSER = { resigned: "resigned.", abandoned: "lost too many turns to the clock." };

export function reasonText({ reason, winner }, players, home) {
  if (winner !== null && Object.hasOwn(LOSER, reason)) return `${sideName(players, 1 - winner, home)} ${LOSER[reason]}`;
  return Object.hasOwn(REASONS, reason) ? REASONS[reason] : titled(reason);
}

export const undecided = ({ reason }) =>
  ["aborted", "stopped", "abandoned"].includes(reason) ? titled(reason) : "Draw";

export function ago(seconds) {
  const past = Math.max(0, Date.now() / 1000 - seconds);
  const [size, unit] = past < 3600 ? [60, "minute"] : past < 86400 ? [3600, "hour"] : [86400, "day"];
  return past < 60 ? "just now" : `${count(Math.floor(past / size), unit)} ago`;
}

export const clockText = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
