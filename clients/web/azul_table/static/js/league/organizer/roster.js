// Inviting from a roster. The page shows what the server understood, and acts only when told to.

import { ApiError } from "../../api/client.js";
import { isolate } from "../../text/describe.js";
import { t } from "../../text/language.js";
import { button, field, openDialog, select } from "../../ui/controls.js";
import { h, redraw } from "../../ui/dom.js";
import { callLeague, toBase64 } from "../calls.js";
import { action, card, fileTarget, saveFile } from "../parts.js";
import { describeRefusal, w } from "../text/words.js";

/** @typedef {import("../calls.js").Desk} Desk */
/** @typedef {Azul.Sparse<Azul.RosterChoices>} Choices */
/** @typedef {(change: Choices) => unknown} Choose */

const ENCODINGS = ["utf-8", ...[0, 1, 2, 3, 4, 5, 6, 7].map((n) => `windows-125${n}`)];
const DOUBTS_SHOWN = 20;
/** In base 64, a larger one would not fit in a request. */
const MOST_BYTES = 760_000;

/** @param {Desk} desk */
export function inviteCard(desk) {
  const outcome = h("div", { class: "outcome", role: "status" });
  /** @param {Azul.Member[]} members */
  function invited(members) {
    const revoked = members.filter((member) => member.revoked).map(({ name }) => isolate(name));
    redraw(
      outcome,
      h("p", { class: "verdict good" }, w.invited(members.length - revoked.length)),
      revoked.length > 0 && h("p", { class: "verdict bad" }, w.stillRevoked(revoked.join(", "))),
    );
    desk.refresh();
  }
  /** @param {File} file */
  async function take(file) {
    const tooLarge = file.size > MOST_BYTES;
    redraw(outcome, tooLarge && h("p", { class: "problem" }, w.rosterTooLarge));
    if (!tooLarge) await preview(file.name, await toBase64(file), invited, desk.signal);
  }
  const links = async () =>
    saveFile("links.csv", [(await callLeague("GetLinks", {}, desk.signal)).csv]);
  const label = [h("b", {}, w.dropRoster), h("small", {}, w.aboutRoster)];
  return card(
    w.invite,
    [button(w.saveLinks, links, { icon: "download" })],
    fileTarget(label, ".csv,.tsv,.txt", take),
    outcome,
  );
}

/** @param {string} title @param {string} roster @param {(members: Azul.Member[]) => void} invited
 * @param {AbortSignal} signal */
async function preview(title, roster, invited, signal) {
  const body = h("div", { class: "league roster" });
  const dialog = openDialog(title, body);
  dialog.classList.add("wide");
  /** @type {Choices} */
  let choices = {};
  /** @type {Azul.RosterReading | undefined} */
  let reading;
  await ask({});

  /** @param {Choices} change */
  async function ask(change, preview = true) {
    const asked = (choices = { ...choices, ...change });
    body.inert = !preview;
    let problem = "";
    try {
      const reply = await callLeague("Invite", { roster, choices, preview }, signal);
      if (!preview) return (dialog.close(), invited(reply.members));
      if (asked === choices) reading = reply.reading;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      problem = describeRefusal(error);
    }
    body.inert = false;
    if (asked === choices) draw(problem);
  }

  /** @param {string} problem */
  function draw(problem) {
    const count = reading?.people.length ?? 0;
    const invite = button(w.inviteThem(count), () => ask({}, false), { look: "primary" });
    invite.disabled = problem !== "" || !count || reading?.doubts.length !== 0;
    const doubts = reading?.doubts.slice(0, DOUBTS_SHOWN) ?? [];
    redraw(
      body,
      problem && h("p", { class: "problem", role: "alert" }, problem),
      doubts.map((doubt) => doubtRow(doubt, choices, reading?.columns ?? [], ask)),
      reading && understood(reading, ask),
      h("div", { class: "row" }, encodingField(reading?.encoding ?? "", ask), invite),
    );
  }
}

/** @param {Azul.RosterReading} reading @param {Choose} choose */
function understood({ columns, people, teams, skipped }, choose) {
  const roles = columns.map(({ role }) => role);
  const fields = columns.map(({ heading, role, example }, index) => {
    const menu = select(w.roles, role, (chosen) => choose(columnsAs(roles, index, chosen)));
    menu.dataset.focus = `column ${index}`;
    const label = field(isolate(heading || w.column(index + 1)), menu);
    label.append(h("small", { class: "muted name", dir: "auto" }, example));
    return (heading || example) && label;
  });
  /** @param {"th" | "td"} tag @param {(string | number)[]} cells */
  const row = (tag, ...cells) =>
    h("tr", {}, ...cells.map((cell) => h(tag, {}, h("bdi", {}, cell))));
  const { ROSTER_ROLE_EMAIL: email, ROSTER_ROLE_ID: id, ROSTER_ROLE_TEAM: team } = w.roles;
  const table = h(
    "table",
    {},
    h("thead", {}, row("th", w.row, t.name, email, id, team)),
    h("tbody", {}, ...people.map((p) => row("td", p.row, p.name, p.email, p.studentId, p.team))),
  );
  const alone = people.filter((person) => !person.team).length;
  const left = skipped.map(({ row, text, reason }) =>
    h("li", {}, w.skippedRow(row, w.skipReasons[reason], text)),
  );
  const scrolls = { class: "scrolls short", tabindex: 0, role: "group" };
  return [
    h("div", { class: "roles" }, fields),
    h("p", {}, h("b", {}, w.rosterCounts(people.length, teams, alone))),
    people.length > 0 && h("div", { ...scrolls, "aria-label": w.people }, table),
    left.length > 0 &&
      h("div", { ...scrolls, "aria-label": w.skipped }, h("ul", { class: "muted" }, left)),
  ];
}

/** Only the name may be in several columns. Every other role moves to the column that is given it.
 * @param {string[]} before @param {number} index @param {string} role @returns {Choices} */
function columnsAs(before, index, role) {
  const isSingle = role !== "ROSTER_ROLE_NAME";
  const roles = before.map((old, at) =>
    at === index ? role : isSingle && old === role ? "" : old,
  );
  /** @param {string} wanted */
  const having = (wanted) => roles.flatMap((it, at) => (it === wanted ? [String(at + 1)] : []));
  const fields = {
    ROSTER_ROLE_EMAIL: "emailColumn",
    ROSTER_ROLE_ID: "idColumn",
    ROSTER_ROLE_TEAM: "teamColumn",
  };
  const changed = [before[index], role];
  const singles = Object.entries(fields)
    .filter(([it]) => changed.includes(it))
    .map(([it, name]) => [name, having(it)[0] ?? ""]);
  const names = changed.includes("ROSTER_ROLE_NAME") && { nameColumns: having("ROSTER_ROLE_NAME") };
  return { ...Object.fromEntries(singles), ...names };
}

/** A doubt, with a button for each way to settle it here.
 * @param {Azul.RosterDoubt} doubt @param {Choices} choices @param {Azul.RosterColumn[]} columns
 * @param {Choose} choose */
function doubtRow({ kind, row, text, number }, { skipRows = [] }, columns, choose) {
  const teamColumn = String(columns.findIndex(({ role }) => role === "ROSTER_ROLE_TEAM") + 1);
  const twin = columns.findIndex(({ heading, role }) => heading === text && role in w.roles);
  const roles = columns.map(({ role }) => role);
  /** @type {Record<string, [label: string, change: Choices][]>} */
  const ways = {
    ROSTER_DOUBT_KIND_NO_HEADING: [
      [w.firstRowHeads, { headingRow: 1 }],
      [w.noRowHeads, { headingRow: 0 }],
    ],
    ROSTER_DOUBT_KIND_TWIN_COLUMNS: [[w.takeFirstTwin, columnsAs(roles, twin, roles[twin])]],
    ROSTER_DOUBT_KIND_LARGE_TEAM: [
      [w.noTeams, { teamColumn: "" }],
      [w.theyAreTeams, { teamColumn, largestTeam: number }],
    ],
    ROSTER_DOUBT_KIND_NO_TEAM: [
      [w.noTeams, { teamColumn: "" }],
      [w.theyAreTeams, { teamColumn }],
    ],
  };
  const own = row ? [[w.skipRow, { skipRows: [...skipRows, row] }]] : (ways[kind] ?? []);
  const verbs = /** @type {[string, Choices][]} */ (own).map(([label, change]) =>
    action(label, `${kind} ${row}`, () => choose(change)),
  );
  const about = h("p", { class: "verdict bad" }, w.doubts[kind](isolate(text), row, number));
  return h("div", { class: "failure" }, about, h("div", { class: "row" }, verbs));
}

/** @param {string} found @param {Choose} choose */
function encodingField(found, choose) {
  const names = Object.fromEntries([found, ...ENCODINGS].map((name) => [name, name]));
  const menu = select(names, found, (encoding) => choose({ encoding }));
  menu.dataset.focus = "encoding";
  return found !== "ascii" && field(w.encoding, menu);
}
