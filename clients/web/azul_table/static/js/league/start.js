// Gets a newcomer from nothing to a bot in the league, with the commands for their own system.

import { isLocal, segments } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { personalLink } from "./account.js";
import { card, verbatim } from "./parts.js";
import { w } from "./text/words.js";
import { ownToken } from "./token.js";

const SYSTEMS = { windows: "Windows", macos: "macOS", linux: "Linux" };

/** @param {HTMLElement} content @param {Azul.GetLeagueResponse} league */
export function startPage(content, league) {
  const agent = navigator.userAgent;
  const own = agent.includes("Windows") ? "windows" : agent.includes("Mac") ? "macos" : "linux";
  const list = h("ol", { class: "steps" }, steps(league, own));
  const choose = segments(w.system, SYSTEMS, own, (system) => redraw(list, steps(league, system)));
  const files = league.wheels.map((name) =>
    h("li", {}, h("a", { href: `wheels/${encodeURIComponent(name)}`, dir: "ltr" }, name)),
  );
  const limits = [
    h("p", {}, w.limits(league.memoryMb, league.startupSeconds)),
    verbatim(league.packages.join("\n"), w.packages),
    h("p", {}, w.entryLimits(league.archiveMb, league.buildSeconds, league.submissionsADay)),
  ];
  content.append(
    h(
      "div",
      { class: "columns" },
      h("div", {}, card(w.getStarted, [choose], list)),
      h(
        "div",
        {},
        card(w.limitsTitle, [], limits),
        files.length > 0 && card(w.wheels, [], h("ul", { class: "items files" }, files)),
      ),
    ),
  );
}

/** @param {Azul.GetLeagueResponse} league @param {string} system */
function steps(league, system) {
  const site = new URL(".", location.href).href;
  const link = league.entrant ? personalLink(ownToken()) : "YOUR_LINK";
  /** @param {string} text @param {string[]} commands */
  const step = (text, ...commands) =>
    h(
      "li",
      {},
      h("p", {}, text),
      commands.map((command) => verbatim(command, w.command)),
    );
  const environment =
    system === "windows"
      ? ["py -m venv .venv", ".venv\\Scripts\\activate"]
      : ["python3 -m venv .venv", "source .venv/bin/activate"];
  return [
    step(system === "windows" ? w.stepPythonOnWindows : w.stepPython, ...environment),
    league.wheels.some((name) => name.startsWith("azul_arena-"))
      ? step(w.stepInstall, installing(league, system, site))
      : step(w.stepAskForWheel(league.version), "python -m pip install THE_FILE.whl"),
    step(w.stepNewBot, "azul new-bot my-bot"),
    step(
      w.stepTry,
      `azul check ./my-bot --league ${site}`,
      `azul match ./my-bot greedy --league ${site}`,
    ),
    step(
      league.entrant ? w.stepSubmit : w.stepSubmitWithLink,
      `azul submit ./my-bot --league "${link}"`,
    ),
    step(w.stepGames, `azul games --league "${link}" --result loss --out losses`),
  ];
}

/** Azul Arena itself comes only from the league, since its name on an index may be anyone's.
 * @param {Azul.GetLeagueResponse} league @param {string} system @param {string} site */
function installing({ packages, packageIndex }, system, site) {
  const plain = location.protocol === "http:" && !isLocal(site);
  const pip = `python -m pip install --find-links ${site}wheels/`;
  const source = plain ? `${pip} --trusted-host ${location.host}` : pip;
  // The server's builds for one kind of processor, and their drivers, are made only for Linux.
  const pins = packages
    .filter((line) => !line.startsWith("azul-arena="))
    .filter((line) => system === "linux" || !/^(nvidia-|triton=)/.test(line))
    .map((line) => (system === "linux" ? line : line.split("+")[0]));
  const index = packageIndex ? ` --extra-index-url "${packageIndex}"` : "";
  const own = `${source} --no-index --no-deps azul-arena`;
  return `${own} && ${source}${index} azul-arena ${pins.join(" ")}`;
}
