// The JSON of the messages in proto/azul/v1, as far as the table reads them. A reply holds every
// field but those of a `oneof`, `optional` ones and messages that are not set.
declare namespace Azul {
  type Tile = `COLOR_${"BLUE" | "YELLOW" | "RED" | "BLACK" | "WHITE"}`;
  type Color = Tile | "COLOR_UNSPECIFIED";

  interface Take {
    factory?: number;
    center?: boolean;
    color: Tile;
    line?: number;
    floor?: boolean;
  }
  interface Place {
    line: number;
    column: number;
  }
  interface Move {
    take?: Take;
    place?: Place;
  }

  interface Board {
    score: number;
    lines: { color: Color; count: number }[];
    wall: { spaces: Color[] }[];
    floor: Tile[];
    hasMarker: boolean;
    floorSpaces: number;
    floorCost: number;
  }
  type TileCounts = Record<"blue" | "yellow" | "red" | "black" | "white", number>;
  interface GameState {
    round: number;
    phase: `PHASE_${"DEAL" | "DRAFT" | "TILING" | "OVER"}`;
    toMove: number;
    factories: { tiles: Tile[] }[];
    center: Tile[];
    markerInCenter: boolean;
    boards: Board[];
    bag: TileCounts;
    lid: TileCounts;
    position: string;
  }
  interface Layout {
    wall: { spaces: Color[] }[];
    floorCosts: number[];
  }

  interface Rules {
    preset: string;
    discards: string;
    unfinished: string;
    floor: string;
    wall: string;
  }
  interface Clock {
    moveSeconds: number;
    reserveSeconds: number;
    incrementSeconds: number;
    onTimeout: string;
  }
  interface Seat {
    name: string;
    bot: string;
    reserveSeconds?: number;
    forfeited: boolean;
  }
  interface Forfeit {
    seat: number;
    reason: string;
    detail: string;
  }
  interface Result {
    ending: string;
    scores: number[];
    winners: number[];
    ranks: number[];
    forfeits: Forfeit[];
  }
  interface MatchSummary {
    id: string;
    status: `MATCH_STATUS_${"WAITING" | "RUNNING" | "OVER"}`;
    rules: Rules;
    clock?: Clock;
    seats: Seat[];
    turn: number;
    secondsLeft?: number;
    lastEvent: number;
    result?: Result;
    private: boolean;
    createTime?: string;
  }
  interface Match extends MatchSummary {
    state: GameState;
    legalMoves: Move[];
    layout: Layout;
  }

  interface WallTiled {
    seat: number;
    line: number;
    column: number;
    color: Tile;
    across: number;
    down: number;
    points: number;
    discarded: number;
    score: number;
  }
  interface LineDropped {
    seat: number;
    line: number;
    color: Tile;
    toFloor: number;
  }
  interface LineReturned {
    seat: number;
    line: number;
    color: Tile;
    tiles: number;
  }
  interface FloorScored {
    seat: number;
    spaces: number;
    cost: number;
    score: number;
  }
  interface BonusScored {
    seat: number;
    row?: number;
    column?: number;
    color?: Tile;
    points: number;
    score: number;
  }
  interface ScoringStep {
    wallTiled?: WallTiled;
    lineDropped?: LineDropped;
    lineReturned?: LineReturned;
    floorScored?: FloorScored;
    bonusScored?: BonusScored;
  }
  interface Effect {
    color: Tile;
    taken: number;
    toLine: number;
    toFloor: number;
    discarded: number;
    toCenter: Tile[];
    takesMarker: boolean;
    fillsLine: boolean;
    floorCost: number;
    wallPoints: number;
    scoring: ScoringStep[];
  }

  interface Moved {
    seat: number;
    turn: number;
    move: Move;
    notation: string;
    effect: Effect;
    chooser: string;
  }
  interface Event {
    number: number;
    joined?: { seat: number; name: string; bot: string };
    dealt?: { round: number; bagRefilled: boolean };
    moved?: Moved;
    forfeited?: Forfeit;
    ended?: { result: Result };
  }
  interface Frame {
    event: Event;
    state: GameState;
  }
  interface Replay {
    match: Match;
    start: GameState;
    frames: Frame[];
  }

  interface BotInfo {
    name: string;
    description: string;
    options: { name: string; defaultValue: string }[];
    analyzes: boolean;
  }
  interface Candidate {
    move: Move;
    notation: string;
    value: number;
    exact: boolean;
  }

  /** What each method answers. */
  interface Replies {
    "MatchService/CreateMatch": { match: Match; creatorToken: string; invitations: string[] };
    "MatchService/GetMatch": { match: Match };
    "MatchService/ListMatches": { matches: MatchSummary[]; nextPageToken: string };
    "MatchService/JoinMatch": { seat: number; token: string };
    "MatchService/SubmitMove": { event: Event };
    "MatchService/PreviewMove": { effect: Effect; turn: number };
    "MatchService/Resign": {};
    "MatchService/AbortMatch": {};
    "MatchService/PollEvents": { frames: Frame[]; over: boolean };
    "MatchService/GetRecord": { record: string };
    "MatchService/Replay": Replay;
    "BotService/ListBots": { bots: BotInfo[]; maxAnalysisSeconds: number };
    "BotService/Analyze": { candidates: Candidate[] };
  }
}
