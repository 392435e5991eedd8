// Starts the viewer in a page that is one file. `azul.viewer.page` packs the game into the page.

import { showReplay } from "./replay/view.js";
import { drawShell } from "./ui/shell.js";

/** @param {string} packed JSON, compressed by gzip, in base 64. */
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

unpack(document.body.dataset.game ?? "").then(({ replay, analysis }) => {
  const viewing = { replay, analysis, step: 0 };
  let page = new AbortController();
  const draw = () => {
    page.abort();
    page = new AbortController();
    showReplay(drawShell(draw), viewing, page.signal);
  };
  draw();
});
