// What the referee says. A seat counts from 0; factories, lines and columns from 1.

export type Color = `COLOR_${"BLUE" | "YELLOW" | "RED" | "BLACK" | "WHITE"}`;
export type Space = Color | "COLOR_UNSPECIFIED";
export type Counts = Record<"blue" | "yellow" | "red" | "black" | "white", number>;

export interface Move {
  /** Without `factory` it takes from the center, and without `line` it drops all on the floor. */
  take?: { factory?: number; center?: true; color: Color; line?: number; floor?: true };
  /** A choice of column, on the gray wall only. */
  place?: { line: number; column: number };
}

export interface Board {
  score: number;
  lines: { color: Space; count: number }[];
  wall: { spaces: Space[] }[];
  floor: Color[];
  hasMarker: boolean;
  floorSpaces: number;
  floorCost: number;
}

export interface Turn {
  number: number;
  seat: number;
  state: {
    round: number;
    factories: { tiles: Color[] }[];
    center: Color[];
    markerInCenter: boolean;
    boards: Board[];
    bag: Counts;
    lid: Counts;
    position: string;
  };
  legalMoves: Move[];
  /** The time for this move; absent without a clock. */
  seconds?: number;
}
