// The page that replays a match of this server, or a record.

import { call } from "../api/client.js";
import { accessTo } from "../api/seats.js";
import { t } from "../text/language.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { showReplay } from "./view.js";

/** Counted in positions, so that an analysis repeats unless the server is too slow to finish. */
const EFFORT = { nodes: 200_000, seconds: 1 };
const FEW_MOVES = 5;
const ALL_MOVES = 1000;

/** @type {{key: string, viewing: import("./view.js").Viewing} | undefined} The game viewed last. */
let kept;

/** @param {HTMLElement} main @param {{matchId: string} | {record: string}} source @param {AbortSignal} signal */
export async function replayPage(main, source, signal) {
  const request = "matchId" in source ? accessTo(source.matchId) : source;
  const [replay, { bots, maxAnalysisSeconds }] = await Promise.all([
    call("MatchService/Replay", request, signal),
    call("BotService/ListBots", {}, signal),
  ]);
  const key = JSON.stringify([source, replay.match.lastEvent]);
  if (kept?.key !== key) {
    const able = maxAnalysisSeconds > 0 && bots.some((bot) => bot.analyzes);
    kept = { key, viewing: { replay, step: 0, analysis: [], analyze: able ? analyze : undefined } };
  }
  const table = showReplay(main, kept.viewing, signal);
  if ("matchId" in source) {
    table.actions.append(
      button(t.saveRecord, () => saveRecord(source.matchId, signal), {
        icon: "download",
        look: "quiet",
      }),
    );
  }
}

/** Ranks a few moves, which searches deepest; or all, if the one that was played isn't among them.
 * @param {string} position @param {string} played @param {AbortSignal} signal */
async function analyze(position, played, signal) {
  const rank = async (/** @type {number} */ count) =>
    (await call("BotService/Analyze", { position, count, ...EFFORT }, signal)).candidates;
  const best = await rank(FEW_MOVES);
  return best.some(({ notation }) => notation === played) ? best : rank(ALL_MOVES);
}

/** @param {string} matchId @param {AbortSignal} signal */
async function saveRecord(matchId, signal) {
  const { record } = await call("MatchService/GetRecord", accessTo(matchId), signal);
  const href = `data:text/plain;charset=utf-8,${encodeURIComponent(record)}`;
  h("a", { href, download: `azul-${matchId}.txt` }).click();
}
