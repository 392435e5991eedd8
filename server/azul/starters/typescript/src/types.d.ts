// Seats, factories, colors, lines and columns all count from 0.
// A set of small numbers is an integer with a bit for each.

/** How many tiles there are of each color: blue, yellow, red, black, white. */
export type Tiles = number[];

/** Gives a whole number from 0 to `limit - 1`. */
export type Random = (limit: number) => number;

export type Move = Take | Placement | Send;

export interface Take {
  kind: "take";
  /** A factory, or CENTER. */
  source: number;
  color: number;
  /** A line, or FLOOR. */
  line: number;
}

/** Only where the layout lets players choose columns. */
export interface Placement {
  kind: "placement";
  line: number;
  column: number;
}

/** Only with special factories: a color goes from the split factory to a neighbor. */
export interface Send {
  kind: "send";
  color: number;
  neighbor: number;
}

/** What is printed on a board. The referee tells it. */
export interface Layout {
  /** At `row * 5 + color`, the set of columns whose print allows that color. */
  columns: number[];
  /** At `row * 5 + column`: 2 where a tile scores double. */
  multipliers: number[];
  /** By the spaces used. */
  floorCosts: number[];
  bonuses: { row: number; column: number; color: number };
  choosesColumns: boolean;
}

/** The `layout` of a start message or of a test vector. */
export interface LayoutMessage extends Pick<Layout, "bonuses" | "choosesColumns"> {
  wall: { spaces: string[] }[];
  multipliers: { row: number; column: number; factor: number }[];
  floorCosts: number[];
}

export interface Rules {
  discardsToBag: boolean;
  unfinishedReturn: boolean;
  floorForced: boolean;
  specialFactories: boolean;
  maxRounds: number;
  layout: Layout;
  /** As a position has it. */
  text: string;
}

/** Change the lines and the wall only with setLine and setWall, which keep the sets right. */
export interface Board {
  score: number;
  /** The marker counts too. */
  floorSpaces: number;
  floor: Tiles;
  lineColor: number[];
  lineCount: number[];
  /** The color at `row * 5 + column`, or -1. */
  wall: number[];
  /** For each row, and each column, the set of spaces that hold a tile. */
  rows: number[];
  columns: number[];
  /** For each color, the set of rows, and of columns, in which it stands. */
  colorRows: number[];
  colorColumns: number[];
  /** For each color, the set of lines that take it. */
  accepts: number[];
}

export interface Game {
  rules: Rules;
  round: number;
  phase: "deal" | "draft" | "split" | "tiling" | "over";
  toMove: number;
  /** Of the next round. */
  starter: number;
  markerInCenter: boolean;
  /** The factories, then CENTER. Fill them with addTiles. */
  sources: Tiles[];
  /** For each color, the set of sources that hold it. */
  holders: number[];
  bag: Tiles;
  lid: Tiles;
  boards: Board[];
  /** Each source's kind in this round, such as ORDINARY. A copy shares it, so replace it whole. */
  specials: number[];
  /** A seat, or NONE. */
  shieldHolder: number;
  /** A color, MARKER or NONE. */
  onShield: number;
}

export interface Turn {
  /** Your own copy. Your seat is `game.toMove`. */
  game: Game;
  /** The referee's limit for this move, or Infinity. Leave a margin. */
  seconds: number;
  /** Seeded for this game and seat, so that games repeat. */
  random: Random;
}

/** Only you see the value and the note: try `azul match . greedy --verbose`. */
export interface Answer {
  move: Move;
  /** The final lead in points that you expect. */
  value?: number;
  note?: string;
}

export type Strategy = (turn: Turn) => Answer;

/** A line of `azul vectors`. */
export interface Vector {
  position: string;
  layout: LayoutMessage;
  moves: { move: string; position: string }[];
  counts: number[];
  deal?: { factories: string[]; position: string };
  result?: { scores: number[]; winners: number[]; ending: string };
}
