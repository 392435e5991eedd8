// Starts the viewer in a page that is one file. `azul.viewer.page` packs the game into the page.

import { showReplay } from "../replay/view.js";
import { drawShell } from "../ui/shell.js";
import { unpack } from "./unpack.js";

const { game = "", parts = "" } = document.body.dataset;

unpack(game, parts).then((viewing) => {
  let page = new AbortController();
  const draw = () => {
    page.abort();
    page = new AbortController();
    showReplay(drawShell(draw), viewing, page.signal);
  };
  draw();
  addEventListener("hashchange", draw);
});
