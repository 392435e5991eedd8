// The signs of copying, and everyone's source for a tool such as JPlag.

import { isolate } from "../../text/describe.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { callLeague, fromBase64 } from "../calls.js";
import { saveSource } from "../entrant/versions.js";
import { action, card, entrantLink, nothing, saveFile } from "../parts.js";
import { w } from "../text/words.js";

/** @param {Azul.Suspicion[]} found @param {AbortSignal} signal */
export function copiesCard(found, signal) {
  /** @param {Azul.Suspicion} suspicion @param {number} index */
  function item(suspicion, index) {
    const { entrant, version, resembles, resemblesVersion } = suspicion;
    return h(
      "li",
      {},
      h(
        "div",
        { class: "row" },
        entrantLink(entrant),
        h("small", { class: "muted" }, w.shortVersion(version)),
        h(
          "div",
          { class: "verbs" },
          action(w.source, index, () => saveSource(entrant, version, signal)),
          resemblesVersion > 0 &&
            action(w.otherSource, index, () => saveSource(resembles, resemblesVersion, signal)),
        ),
      ),
      h("p", { class: "verdict" }, describe(suspicion)),
    );
  }
  return card(
    w.suspicions,
    [button(w.saveSources, () => saveSources(signal), { icon: "download" })],
    h("p", { class: "muted" }, w.aboutSuspicions),
    found.length ? h("ol", { class: "items" }, found.map(item)) : nothing(w.noSuspicions),
  );
}

/** @param {Azul.Suspicion} suspicion */
function describe({ weightsFile, identicalFiles, resembles, resemblesVersion, ...shares }) {
  if (weightsFile) return w.holdsWeights(weightsFile);
  const other = resemblesVersion ? `${resembles} (${w.shortVersion(resemblesVersion)})` : resembles;
  if (identicalFiles.length) return w.sharesFiles(other, identicalFiles.map(isolate).join(", "));
  const [share, usual] = [shares.agreement, shares.usualAgreement].map((it) =>
    Math.round(100 * it),
  );
  return w.resembles(other, share, usual);
}

/** @param {AbortSignal} signal */
async function saveSources(signal) {
  const parts = [];
  let archiveId = "";
  for (let offset = 0, size = 1; offset < size; offset += parts[parts.length - 1].length) {
    const part = await callLeague("GetSources", { offset: String(offset), archiveId }, signal);
    parts.push(fromBase64(part.data));
    [size, archiveId] = [Number(part.size), part.archiveId];
  }
  saveFile("sources.zip", parts);
}
