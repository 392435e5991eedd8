// The table's words in English. Every other language has the same shape.

/** @typedef {Record<string, string>} Words */
/** @typedef {(number: number) => string} OfNumber */
/** @typedef {(text: string) => string} OfText */

/** @type {Words} */
const COLORS = {
  COLOR_BLUE: "blue",
  COLOR_YELLOW: "yellow",
  COLOR_RED: "red",
  COLOR_BLACK: "black",
  COLOR_WHITE: "white",
};

export const en = {
  code: "en",
  direction: "ltr",
  language: "English",
  howToPlay: "How to play",
  switchTheme: "Switch between light and dark",
  close: "Close",
  reconnecting: "Reconnecting…",
  toLobby: "Back to the lobby",
  keyTitle: "This server needs a key",
  keyLabel: "API key",
  keyRefused: "The server refused that key.",
  keyUse: "Use this key",

  // The lobby
  motto: "Draft tiles. Build a wall.",
  welcome:
    "Play Azul with the people beside you, a friend far away, or a bot that gives no quarter.",
  newMatch: "New match",
  players: "Players",
  name: "Name",
  yourName: "Your name",
  /** @type {OfNumber} */
  player: (n) => `Player ${n}`,
  /** @type {OfNumber} */
  seat: (n) => `Seat ${n}`,
  /** @type {OfNumber} */
  nameInSeat: (n) => `Name in seat ${n}`,
  personHere: "A person here",
  friend: "A friend, by link",
  friendNote: "You get a link to send.",
  /** @type {OfText} */
  bot: (name) => `Bot: ${name}`,
  /** @type {OfNumber} */
  level: (n) => `Level ${n}`,
  rules: "Rules",
  presets: { PRESET_OFFICIAL: "Official", PRESET_HOUSE: "House" },
  customRules: "Custom rules",
  grayWall: "Gray wall",
  clock: "Clock",
  clocks: { none: "No clock", move: "30 s a move", blitz: "5 min + 5 s", rapid: "15 min + 10 s" },
  whoStarts: "Who starts",
  drawLots: "Draw lots",
  moreOptions: "More options",
  asPreset: "As the rules say",
  options: {
    discards: {
      label: "Discarded tiles",
      values: { DISCARD_RULE_LID: "Go to the lid", DISCARD_RULE_BAG: "Go to the bag" },
    },
    unfinished: {
      label: "Unfinished lines",
      values: { UNFINISHED_RULE_KEEP: "Stay", UNFINISHED_RULE_RETURN: "Are emptied" },
    },
    floor: {
      label: "Taking to the floor",
      values: { FLOOR_RULE_FREE: "Always allowed", FLOOR_RULE_FORCED: "Only if forced" },
    },
  },
  privateMatch: "Private: unlisted, and by invitation only",
  start: "Start the match",
  matches: "Matches",
  noMatches: "No matches yet. Start the first one.",
  olderMatches: "Show older matches",
  openSeat: "Open seat",
  /** @type {Words} */
  statuses: {
    MATCH_STATUS_WAITING: "Waiting",
    MATCH_STATUS_RUNNING: "In play",
    MATCH_STATUS_OVER: "Over",
  },
  join: "Join",
  watch: "Watch",
  resume: "Resume",
  replay: "Replay",
  openRecord: "Replay a record",
  recordFile: "Choose a file",
  recordText: "Or paste the record",
  recordTooLarge: "That file is too large to be the record of one game.",

  // Before and after a game
  waiting: "Waiting for players",
  /** @type {OfNumber} */
  linkFor: (n) => `Link for seat ${n}`,
  copy: "Copy",
  copied: "The link is copied.",
  loopbackNote: "This link works on this computer only. For other devices, start the table with:",
  takeSeat: "Take a seat",
  callOff: "Call the match off",
  calledOff: "The match was called off",
  gameOver: "The game is over",
  /** @type {(names: string[]) => string} */
  wins: (names) => (names.length > 1 ? `${names.join(" and ")} share the win` : `${names[0]} wins`),
  /** @type {Words} */
  endings: {
    ENDING_ROW_COMPLETED: "A wall row was completed.",
    ENDING_NO_TILES: "No tile was left to deal.",
    ENDING_ROUND_LIMIT: "The last round was played.",
    ENDING_EXPIRED: "Nothing happened for too long.",
  },
  /** @type {(name: string, reason: string) => string} */
  forfeits: (name, reason) =>
    `${name} ${{ FORFEIT_REASON_RESIGNED: "resigned", FORFEIT_REASON_TIMEOUT: "ran out of time" }[reason] ?? "forfeited"}`,
  saveRecord: "Save the record",

  // The table
  /** @type {OfText} */
  color: (color) => COLORS[color],
  /** @type {(count: number, color: string) => string} */
  tiles: (count, color) => `${count} ${COLORS[color]}`,
  /** @type {OfNumber} */
  factory: (n) => `factory ${n}`,
  center: "the center",
  /** @type {OfNumber} */
  line: (n) => `line ${n}`,
  /** @type {OfNumber} */
  column: (n) => `column ${n}`,
  /** @type {OfNumber} */
  wallRow: (n) => `wall row ${n}`,
  floor: "the floor",
  marker: "the first-player marker",
  bag: "Bag",
  lid: "Lid",
  empty: "empty",
  score: "Score",
  you: "you",
  botRole: "bot",
  /** @type {OfNumber} */
  round: (n) => `Round ${n}`,
  bagRefilled: "The lid is poured into the bag.",

  // A turn
  yourTurn: "Your turn",
  /** @type {OfText} */
  turnOf: (name) => `${name} to move`,
  pickTiles: "Pick a color from a factory or the center.",
  pickLine: "Now choose a line that is lit.",
  /** @type {OfNumber} */
  pickColumn: (line) => `Choose a column of the wall for line ${line}.`,
  /** @type {(tiles: string, source: string) => string} */
  take: (tiles, source) => `Take ${tiles} from ${source}`,
  /** @type {(name: string, tiles: string, source: string, target: string) => string} */
  took: (name, tiles, source, target) => `${name} took ${tiles} from ${source} to ${target}`,
  /** @type {(name: string, line: number, column: number) => string} */
  placed: (name, line, column) => `${name} placed line ${line} in column ${column}`,
  byReferee: "played by the referee",
  /** @type {(count: number, line: number) => string} */
  fit: (count, line) => `${count} on line ${line}`,
  /** @type {OfNumber} */
  fall: (count) => `${count} to the floor`,
  withMarker: "with the marker",
  /** @type {OfNumber} */
  costs: (points) => `costs ${points}`,
  /** @type {OfNumber} */
  wouldScore: (points) => `scores ${points} on the wall`,
  hint: "Hint",
  skip: "Skip",
  resign: "Resign",
  resignQuestion: "Resign this game?",
  /** @type {OfText} */
  resignNote: (name) => `${name} will take the last place.`,

  // Scoring
  /** @type {(name: string, line: number) => string} */
  tiling: (name, line) => `${name}: line ${line} goes to the wall`,
  /** @type {OfNumber} */
  alone: (points) => `No neighbor: ${points} point`,
  /** @type {(across: number, down: number, points: number) => string} */
  runs: (across, down, points) =>
    `${[across > 1 && `${across} across`, down > 1 && `${down} down`].filter(Boolean).join(" + ")} = ${points} points`,
  /** @type {OfNumber} */
  lineDropped: (line) => `Line ${line} has no open column, so it falls to the floor`,
  /** @type {OfNumber} */
  lineReturned: (line) => `Line ${line} is not full, so it is emptied`,
  /** @type {OfText} */
  floorOf: (name) => `${name}: the floor`,
  /** @type {(sum: string, cost: number) => string} */
  floorSum: (sum, cost) => `${sum} ${cost === 1 ? "point" : "points"} lost`,
  stopsAtZero: "a score stops at 0",
  /** @type {OfText} */
  bonusOf: (name) => `${name}: a bonus`,
  /** @type {OfNumber} */
  rowBonus: (n) => `Row ${n} is complete`,
  /** @type {OfNumber} */
  columnBonus: (n) => `Column ${n} is complete`,
  /** @type {OfText} */
  colorBonus: (color) => `All five ${COLORS[color]} tiles`,

  // Replay
  play: "Play",
  pause: "Pause",
  back: "Step back",
  forward: "Step forward",
  position: "Position in the game",
  /** @type {(move: number, moves: number) => string} */
  moveOf: (move, moves) => `Move ${move} of ${moves}`,
  scoreChart: "Scores through the game",
  analyze: "Analyze the game",
  /** @type {(done: number, total: number) => string} */
  analyzing: (done, total) => `Analyzing: ${done} of ${total}`,
  bestMove: "The best move",
  /** @type {OfText} */
  behindBest: (points) => `${points} points behind the best`,
  notAmongBest: "Not among the best moves",
  stepToMove: "Step to a move to see its analysis.",

  /** @type {Words} Any other reason is shown in the server's own words. */
  reasons: {
    LINE_FULL: "That line is full.",
    LINE_HOLDS_OTHER_COLOR: "That line holds another color.",
    WALL_ROW_HAS_COLOR: "That row of the wall has this color already.",
    FLOOR_NOT_ALLOWED: "Under these rules the floor is only for tiles that no line accepts.",
    MATCH_NOT_FOUND: "There is no such match here.",
    MATCH_OVER: "The match is over.",
    MATCH_FULL: "Every seat is taken.",
    SEAT_TAKEN: "That seat is taken.",
    WRONG_TOKEN: "This match is private.",
    INVITATION_REQUIRED: "This seat needs an invitation.",
    TIME_EXPIRED: "Time ran out before that move.",
    WRONG_TURN: "The game has moved on.",
    API_KEY_REQUIRED: "This server needs a key.",
  },

  guide: {
    goal: {
      title: "The goal",
      text: "Score the most points by laying tiles on your wall, each next to as many others as you can.",
    },
    draft: {
      title: "1. Draft",
      text: "On your turn take all tiles of one color from a factory, whose other tiles slide to the center, or from the center. Put them on one pattern line. A line holds one color, and not one that its wall row already has. Whoever first takes from the center also takes the marker onto the floor, and starts the next round.",
    },
    wall: {
      title: "2. Tile the wall",
      text: "Once every tile is taken, each full line sends one tile to the wall. A tile with no neighbor scores 1. Otherwise count the unbroken run across and the unbroken run down that it joins.",
    },
    floor: {
      title: "3. Pay for the floor",
      text: "Tiles that don't fit fall to the floor, where each costs the points printed on its space. A score never drops below 0.",
    },
    end: {
      title: "The end",
      text: "The game ends after the round in which someone completes a row of the wall. Then each complete row earns 2, each complete column 7, and each color with all five tiles 10. On a tie, more complete rows win.",
    },
    variants: {
      title: "Other ways to play",
      text: "Under the house rules, unfinished lines are emptied each round, discards go back into the bag, and you may choose the floor only if no line accepts your tiles. On the gray wall you choose each tile's column, and a color may stand only once in each row and column.",
    },
    keys: {
      title: "By keyboard",
      text: "Arrows move and Enter picks. With tiles in hand, 1 to 5 choose a line, F the floor, and Esc puts them back. H asks for a hint.",
    },
  },
};
