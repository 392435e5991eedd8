// Puts the server's messages into sentences.

import { colorOf } from "../table/tile.js";
import { t } from "./language.js";

/** Keeps text of either direction, such as a name, from reordering the sentence around it.
 * @param {string} text */
export function isolate(text) {
  return `\u2068${text}\u2069`;
}

/** @param {(string | false | 0 | undefined)[]} parts */
export function clauses(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {Azul.Color[]} tiles */
export function describeTiles(tiles) {
  const count = (/** @type {Azul.Color} */ color) => tiles.filter((tile) => tile === color).length;
  return [...new Set(tiles)].map((color) => t.tiles(count(color), color)).join(", ") || t.empty;
}

/** @param {{factory?: number}} take */
export function describeSource({ factory }) {
  return factory ? t.factory(factory) : t.center;
}

/** @param {{line?: number}} take */
export function describeTarget({ line }) {
  return line ? t.line(line) : t.floor;
}

/** @param {string} name @param {Azul.Moved} moved */
export function describeMove(name, { move: { take, place, send }, effect, chooser }) {
  return clauses(
    take &&
      t.took(name, t.tiles(effect.taken, take.color), describeSource(take), describeTarget(take)),
    place && t.placed(name, place.line, place.column),
    send &&
      t.sent(name, t.tiles(effect.special?.toNeighbor ?? 0, send.color), describeSource(send)),
    effect.special?.takesShield && t.withShield,
    chooser === "CHOOSER_REFEREE" && t.byReferee,
  );
}

/** A move that has not been made, as an instruction.
 * @param {Azul.Move} move @param {Azul.GameState} state The game before it. */
export function describeChoice({ take, place, send }, state) {
  const { factories, center } = state;
  /** @param {Azul.Color[]} tiles @param {{color: Azul.Color}} move */
  const among = (tiles, { color }) => describeTiles(tiles.filter((tile) => tile === color));
  if (send)
    return t.toSend(among(factories[splitFactory(state)].tiles, send), describeSource(send));
  if (!take) return t.toPlace(place?.line ?? 0, place?.column ?? 0);
  const source = take.factory ? factories[take.factory - 1].tiles : center;
  return t.toTake(among(source, take), describeSource(take), describeTarget(take));
}

/** The index of the factory that a `Send` moves tiles from. @param {Azul.GameState} state */
export function splitFactory({ factories }) {
  return factories.findIndex(({ special }) => special === "SPECIAL_SPLIT");
}

/** What a space of the wall multiplies its tile's points by.
 * @param {Azul.Layout} layout @param {number} row From 1. @param {number} column From 1. */
export function factorAt({ multipliers }, row, column) {
  return multipliers.find((it) => it.row === row && it.column === column)?.factor ?? 1;
}

/** What fits and what falls.
 * @param {Azul.Move} move @param {Azul.PreviewMoveResponse} preview @param {Azul.Layout} layout */
export function describePreview({ take, place }, { effect, tilingPoints }, layout) {
  const fallen = effect.toFloor + effect.discarded;
  // The points may depend on columns that are still to be chosen.
  const chosenLater = take && layout.choosesColumns;
  const { takesShield, toShield, markerToShield } = effect.special ?? {};
  return clauses(
    place && t.column(place.column),
    take?.line && t.fit(effect.toLine, take.line),
    fallen && t.fall(fallen),
    effect.takesMarker && t.withMarker,
    takesShield && t.withShield,
    (toShield || markerToShield) && t.shieldCatches,
    effect.floorCost && t.costs(effect.floorCost),
    tilingPoints && (chosenLater ? t.couldScore(tilingPoints) : t.wouldScore(tilingPoints)),
    effect.fillsLine && !tilingPoints && t.wouldDrop,
  );
}

/** Why a tile scores what it does. @param {Azul.WallTiled} step @param {Azul.Layout} layout */
export function describeRuns({ line, column, across, down, points }, layout) {
  const factor = factorAt(layout, line, column);
  const plain = points / factor;
  const runs = across > 1 || down > 1 ? t.runs(across, down, plain) : t.alone(plain);
  return clauses(runs, factor > 1 && t.multiplied(isolate(`×${factor}`), points));
}

/** @param {Azul.FloorScored} step @param {number} before The seat's score. @param {Azul.Layout} layout */
export function describeFloor({ spaces, cost, score }, before, layout) {
  const terms = layout.floorCosts.slice(0, spaces).join(" + ");
  const sum = t.floorSum(isolate(spaces > 1 ? `${terms} = ${cost}` : terms), cost);
  return clauses(sum, before - cost < score && t.stopsAtZero);
}

/** @param {Azul.BonusScored} step */
export function describeBonus({ row, column, color = "COLOR_UNSPECIFIED" }) {
  return row ? t.rowBonus(row) : column ? t.columnBonus(column) : t.colorBonus(color);
}

/** @param {number | undefined} chance From 0 to 1. */
export function describeChance(chance) {
  if (chance === undefined) return "";
  // Only a result that is sure reads as 0% or 100%.
  const sure = chance === 0 || chance === 1;
  return `${sure ? 100 * chance : Math.min(99, Math.max(1, Math.round(100 * chance)))}%`;
}

/** A bot's specification as a name for people: `champion:level=3` is "Champion 3".
 * @param {string} specification */
export function botName(specification) {
  const [name] = specification.split(":");
  const level = specification.match(/[:,]level=(\d+)/)?.[1];
  return name[0].toUpperCase() + name.slice(1) + (level ? ` ${level}` : "");
}

/** A hosted bot that was given no name has its specification for one.
 * @param {{name: string, bot: string}} seat */
export function seatName({ name, bot }) {
  return name === bot && bot.includes(":") ? botName(bot) : name;
}

/** A name for a sentence. A long one is cut, and namesakes are told apart by their seats.
 * @param {Azul.Seat[]} seats @param {number} seat */
export function nameIn(seats, seat) {
  const names = seats.map((it) => seatName(it).replace(/^(.{28}).{5,}$/u, "$1…"));
  const name = names[seat];
  if (!name) return isolate(t.player(seat + 1));
  const shared = names.filter((other) => other === name).length > 1;
  return isolate(shared ? `${name} (${seat + 1})` : name);
}

/** @param {Azul.Seat[]} seats @param {Azul.Result} result */
export function describeWinners(seats, { ending, winners, ranks }) {
  if (ending === "ENDING_DRAW") return t.draw;
  if (winners.length) return t.wins(winners.map((seat) => nameIn(seats, seat)));
  return ranks.length ? t.nobodyWins : t.calledOff;
}

/** A result in one line. It has no scores where a forfeit makes them misleading.
 * @param {Azul.Seat[]} seats @param {Azul.Result} result */
export function describeOutcome(seats, result) {
  const { ranks, scores, forfeits } = result;
  if (!ranks.length) return t.calledOffBriefly;
  const last = forfeits.at(-1);
  const how = last ? t.forfeits(nameIn(seats, last.seat), last.reason) : scores.join(" : ");
  return clauses(describeWinners(seats, result), how);
}

/** Rules in brief: a preset, and whatever differs from it. @param {Azul.Rules} rules */
export function describeRules({ preset, text }) {
  /** @type {Record<string, string>} */
  const presets = t.presets;
  const [name, ...options] = text.split(/[ ,]/);
  return options.length
    ? [name, ...options].map(describeRule).join(", ")
    : (presets[preset] ?? t.customRules);
}

/** Every rule of a game. A position's second word is a preset and the options that differ from it.
 * @param {Azul.GameState} state */
export function describeRulesOf({ position }) {
  return position.split(" ")[1].split(",").map(describeRule).join(", ");
}

/** @param {string} word A preset, or an option such as `bonuses=3/10/12`. */
function describeRule(word) {
  const [name, value] = word.split("=");
  if (name === "max_rounds") return t.atMostRounds(Number(value));
  if (name === "floor_costs") return t.ownFloor;
  if (name === "bonuses") return t.ownBonuses;
  return t.ruleWords[word] ?? (name === "wall" ? t.wallNamed(isolate(value)) : word);
}

/** @param {Azul.Clock} clock */
export function describeClock({ moveSeconds, reserveSeconds, incrementSeconds }) {
  const increment = incrementSeconds ? ` + ${describeTime(incrementSeconds)}` : "";
  const limits = [
    moveSeconds && t.perMove(describeTime(moveSeconds)),
    reserveSeconds && describeTime(reserveSeconds) + increment,
  ];
  return limits.filter(Boolean).join(", ");
}

/** In the largest unit that divides it. @param {number} seconds */
function describeTime(seconds) {
  const units = Object.entries({ days: 86400, hours: 3600, minutes: 60 });
  const [unit, size] = units.find(([, size]) => seconds % size === 0) ?? ["seconds", 1];
  return `${seconds / size} ${t.units[unit]}`;
}

/** How long a move took, to two digits or so. @param {number} seconds */
export function describeDuration(seconds) {
  if (seconds < 1) return `${Number((1000 * seconds).toPrecision(2))} ${t.units.milliseconds}`;
  return `${seconds.toFixed(seconds < 10 ? 1 : 0)} ${t.units.seconds}`;
}

/** What a match is played by: its rules and clock, and anything unusual.
 * @param {Partial<Azul.Match> & {state: Azul.GameState}} match */
export function describeTerms({ id, state, clock, warnings, movesTakenBack, dealsScripted }) {
  const late = clock?.onTimeout === "TIMEOUT_POLICY_FALLBACK" ? t.lateIsMoved : t.lateForfeits;
  return clauses(
    describeRulesOf(state),
    // A record has no id, and does not say what its clock was.
    clock ? `${describeClock(clock)} (${late})` : id && t.clocks.none,
    warnings && t.warningsAllowed(warnings),
    id && dealsScripted && t.dealsGiven,
    movesTakenBack && t.movesTakenBack(movesTakenBack),
  );
}

/** News of an event that moves no tile, if it is worth any.
 * @param {Azul.Seat[]} seats @param {Azul.Event} event */
export function describeNews(seats, event) {
  const { forfeited, warned, offered, timeAdded, takenBack, reassigned, paused, resumed } = event;
  if (warned) return t.warned(nameIn(seats, warned.seat), warned.reason);
  if (timeAdded) return t.timeAdded(nameIn(seats, timeAdded.seat), describeTime(timeAdded.seconds));
  if (offered) {
    const tell = t.offerAnswers[offered.action];
    return tell?.(nameIn(seats, offered.seat), t.offers[offered.offer?.kind ?? ""]) ?? "";
  }
  if (forfeited) return t.forfeits(nameIn(seats, forfeited.seat), forfeited.reason);
  if (takenBack) return t.movesTakenBack(takenBack.moves);
  if (reassigned?.bot) return t.botTakesOver(isolate(botName(reassigned.bot)), reassigned.seat + 1);
  if (reassigned?.name) return t.takesSeat(isolate(reassigned.name), reassigned.seat + 1);
  if (reassigned) return t.seatOpened(reassigned.seat + 1);
  return paused ? t.paused : resumed ? t.resumed : "";
}

/** Why a bot's answer was not played. The referee's own words begin with the move, if there was one.
 * @param {string} detail */
export function describeFailure(detail) {
  const [, from, letter, to] = detail.match(/^([1-9C])([BYRKW])([1-5F]): /) ?? [];
  if (!letter) return detail && isolate(detail);
  const source = describeSource({ factory: Number(from) });
  const target = describeTarget({ line: Number(to) });
  return clauses(t.tried(t.color(colorOf(letter)), source, target), isolate(detail));
}

/** @param {unknown} error */
export function describeError(error) {
  if (!(error instanceof Error)) return String(error);
  return ("reason" in error && t.reasons[String(error.reason)]) || isolate(error.message);
}
