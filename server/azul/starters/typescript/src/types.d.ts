// Seats, factories, colors, lines and columns all count from 0.
// A set of small numbers is an integer with a bit for each.

/** How many tiles there are of each color: blue, yellow, red, black, white. */
export type Tiles = number[];

/** Gives a whole number from 0 to `limit - 1`. */
export type Random = (limit: number) => number;

export type Move = Take | Placement;

export interface Take {
  kind: "take";
  /** A factory, or CENTER. */
  source: number;
  color: number;
  /** A line, or FLOOR. */
  line: number;
}

/** On the gray wall only. */
export interface Placement {
  kind: "placement";
  line: number;
  column: number;
}

export interface Rules {
  discardsToBag: boolean;
  unfinishedReturn: boolean;
  floorForced: boolean;
  gray: boolean;
  maxRounds: number;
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
  phase: "deal" | "draft" | "tiling" | "over";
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
  moves: { move: string; position: string }[];
  counts: number[];
  deal?: { position: string };
  result?: { scores: number[]; winners: number[]; ending: string };
}
