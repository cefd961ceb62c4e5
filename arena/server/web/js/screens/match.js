// A live match, played or watched: #/match/MATCH, and between two AIs #/match/MATCH/SEQ/paused.
import { html, useEffect, useLayoutEffect, useMemo, useState } from "../../vendor/preact.js";
import { useAiming } from "../battle/aiming.js";
import { Coach } from "../battle/coach.js";
import { Feed } from "../battle/feed.js";
import { Hand } from "../battle/hand.js";
import { Inspector } from "../battle/inspector.js";
import { Mind, useMind, useThought } from "../battle/mind.js";
import { outcomeTitle, Rematch, Result } from "../battle/result.js";
import { Log, Stage } from "../battle/stage.js";
import { loadCatalogue } from "../http.js";
import { call, mention, useEvent } from "../net.js";
import { Question, useSend } from "../send.js";
import { guidedMatch, hasPlayed, link, SPEEDS, speed, tempo, useStore } from "../store.js";
import { Choice, Icon, Select, useAddress, useKeys, useLoad, useTitle, Waiting } from "../ui.js";
import { KINDS, reasonText, teamOf, titled, unitName } from "../words.js";
import { Chat } from "./chat.js";

export default function MatchScreen({ path: [match, seq, paused] }) {
  const feed = useMemo(() => new Feed(match, Number.parseInt(seq, 10), paused === "paused"), [match]);
  const state = useStore(feed.state);
  const { epoch } = useStore(link);
  useEvent("match:update", (update) => feed.receive(update));
  useLayoutEffect(() => void feed.sync(), [epoch]);
  useLayoutEffect(
    () => () => {
      feed.close();
      mention("match:unwatch");
    },
    [],
  );
  const digest = state.outlook?.rules;
  const rules = useLoad(() => digest && loadCatalogue(match, digest), [digest]);
  if (!state.frame || !rules.data) return html`<${Waiting} error=${state.error ?? rules.error} />`;
  return html`<${Match} feed=${feed} catalogue=${rules.data} ...${state} />`;
}

function Resign({ match, rated }) {
  const [asking, setAsking] = useState(false);
  const answers = [["Resign", () => call("match:resign", { match }), "danger"]];
  return html`<button class="quiet" onClick=${() => setAsking(true)}><${Icon} name="flag" />Resign</button>
    ${
      asking &&
      html`<${Question} title="Resign this match?" decline="Keep playing" answers=${answers} onClose=${() => setAsking(false)}>
        ${rated ? "It counts as a rated loss, or is aborted if a side has yet to play a turn." : "You lose it. It is not rated."}
      <//>`
    }`;
}

const Lapses = ({ left }) =>
  html`<div role="alert" class="lapses">
    ${left === 1 && html`<p class="refusal">If the clock ends your next turn before you act, you lose the match.</p>`}
  </div>`;

function Watching({ feed, frame, paused }) {
  const canPause = frame.kind === "exhibition";
  useKeys(canPause ? { " ": () => feed.pause(!paused), n: () => feed.step() } : {});
  return html`<div class="controls">
    <p><${Icon} name="watch" /> Watching ${unitName(frame.view, frame.view.active)}</p>
    ${canPause && html`<button onClick=${() => feed.pause(!paused)}>${paused ? "Resume" : "Pause"}</button>`}
    ${paused && html`<button onClick=${() => feed.step()}>Next action</button>`}
  </div>`;
}

/** Says why nothing happens, if a bot keeps the player waiting. */
function SlowBot() {
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), 5000);
    return () => clearTimeout(timer);
  }, []);
  return html`<div role="status">
    ${slow && html`<p class="panel notice">The AI is getting ready. On a new machine it is compiled first, which can take a minute.</p>`}
  </div>`;
}

function Match({ feed, catalogue, frame, recent, log, outlook, paused }) {
  const { match, view, team, result, players } = frame;
  const home = team ?? 0;
  const betweenBots = frame.kind === "exhibition";
  const myTurn = !result && teamOf(view.active) === team;
  const options = myTurn && outlook.seq === frame.seq ? outlook.options : null;
  const play = useSend((actions) => feed.play(actions, frame));
  const aiming = useAiming(view, options, play);
  useAddress(betweenBots && (result ? `/match/${match}` : `/match/${match}/${frame.seq}${paused ? "/paused" : ""}`));
  const { bot, id } = players[teamOf(view.active)];
  const serverActs = bot && !id;
  const timed = !result && !serverActs;
  const scene = {
    view,
    home,
    catalogue,
    players,
    order: feed.order,
    over: Boolean(result),
    endsAt: timed && frame.endsAt,
    kind: frame.kind,
    figures: outlook.seq === frame.seq ? outlook.figures : null,
  };

  const [tab, setTab] = useState(betweenBots ? "mind" : "log");
  const [unread, setUnread] = useState(false);
  useEvent("chat:message", (line) => line.match === match && tab !== "chat" && setUnread(true));
  function showTab(next) {
    setTab(next);
    setUnread(false);
  }
  const thinking = tab === "mind" && !result;
  const thought = useThought(thinking && `/matches/${match}/mind?step=${frame.seq}`, undefined, view);
  const mind = useMind(thinking ? thought.data : null);
  // An earlier decision's arrows would be wrong here, but its heat map holds for the turn.
  const idea = !thought.stale ? mind.idea : thought.view?.turn === view.turn && { heat: mind.idea?.heat };

  const [showResult, setShowResult] = useState(false);
  useEffect(() => {
    if (!result) return;
    if (team !== null) hasPlayed.set(true);
    const timer = setTimeout(() => setShowResult(true), frame.events.length ? 1300 * tempo() : 0);
    return () => clearTimeout(timer);
  }, [Boolean(result)]);
  useTitle(result ? outcomeTitle(frame) : myTurn ? "Your turn" : `${players[0].name} v ${players[1].name}`);

  let controls = html`<${Watching} feed=${feed} frame=${frame} paused=${paused} />`;
  if (result) {
    controls = html`<div class="controls">
      <p><b>${outcomeTitle(frame)}.</b> ${reasonText(result, players, home)}</p>
      ${team !== null && !showResult && html`<${Rematch} match=${match} />`}
      <button onClick=${() => setShowResult(true)}>Result</button>
    </div>`;
  } else if (team !== null) {
    const status = !myTurn ? "waits its turn" : frame.legal.length ? "to act" : "cannot act";
    controls = html`<${Hand} scene=${scene} aiming=${aiming} index=${feed.myNextUnit} status=${status} busy=${play.busy} />`;
  }
  let overlay = !result && !paused && serverActs && html`<${SlowBot} key=${frame.seq} />`;
  if (myTurn) overlay = frame.legal.length > 0 && html`<p key=${view.turn} class="banner" role="status">Your turn</p>`;
  const tabs = [["log", "Log"], betweenBots ? ["mind", "AI's mind"] : ["chat", unread ? "Chat •" : "Chat"]];
  const guided = useStore(guidedMatch) === match && !result;
  return html`<${Stage}
    title="${players[0].name} against ${players[1].name}"
    step=${frame.seq}
    scene=${scene}
    aiming=${aiming}
    board=${{ frames: recent, idea }}
    overlay=${overlay}
    controls=${controls}
    tools=${html`<span class="tag kind">${KINDS[frame.kind]}</span><${Select} label="Speed" options=${SPEEDS.map((one) => [one, titled(one)])} value=${useStore(speed)} onChange=${speed.set} />
      ${team !== null && !result && html`<${Resign} match=${match} rated=${frame.kind === "queue"} />`}`}
  >
    ${!result && team !== null && html`<${Lapses} left=${outlook.lapses_left} />`}
    ${guided && html`<${Coach} scene=${scene} aiming=${aiming} log=${log} />`}
    ${(tab !== "mind" || aiming.subject !== null) && html`<${Inspector} scene=${scene} aiming=${aiming} />`}
    <section class="panel tabbed ${tab === "mind" ? "studying" : ""}" aria-label="Log and chat">
      <${Choice} label="Panel" kind="tabs" options=${tabs} value=${tab} onChange=${showTab} />
      <div class=${tab === "log" ? "pane" : "unseen-text"}><${Log} events=${log} scene=${scene} /></div>
      ${tab === "chat" && html`<${Chat} match=${match} readOnly=${team === null} />`}
      ${
        tab === "mind" &&
        html`<div class="pane scrolls" tabindex="0" role="group" aria-label="The AI's mind">
        ${result ? html`<p class="dim">Open the replay to study any decision.</p>` : html`<${Mind} state=${mind} scene=${{ ...scene, view: thought.view }} error=${thought.error} />`}
      </div>`
      }
    </section>
    ${showResult && html`<${Result} ...${{ frame, home, log }} onClose=${() => setShowResult(false)} />`}
  <//>`;
}
