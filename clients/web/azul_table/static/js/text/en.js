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

/** @type {Words} */
const FORFEITS = {
  FORFEIT_REASON_RESIGNED: "resigned",
  FORFEIT_REASON_TIMEOUT: "ran out of time",
  FORFEIT_REASON_ILLEGAL_MOVE: "chose an illegal move",
  FORFEIT_REASON_CRASHED: "crashed",
  FORFEIT_REASON_BAD_REPLY: "gave no usable answer",
  FORFEIT_REASON_FAILED_TO_START: "failed to start",
};

export const en = {
  code: "en",
  direction: "ltr",
  language: "English",
  howToPlay: "How to play",
  switchTheme: "Switch between light and dark",
  close: "Close",
  cancel: "Cancel",
  reconnecting: "Reconnecting…",
  clockMayRun: "If the trouble is on your side, the clock is still running.",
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
  /** @type {Words} */
  ruleWords: {
    official: "Official rules",
    house: "House rules",
    "discards=lid": "discards go to the lid",
    "discards=bag": "discards go to the bag",
    "unfinished=keep": "unfinished lines stay",
    "unfinished=return": "unfinished lines are emptied",
    "floor=free": "the floor is always allowed",
    "floor=forced": "the floor only if forced",
    "wall=gray": "gray wall",
    "wall=mosaic1": "mosaic 1",
    "wall=mosaic2": "mosaic 2",
    "factories=special": "special factories",
  },
  /** @type {OfNumber} */
  atMostRounds: (n) => `at most ${n} ${n === 1 ? "round" : "rounds"}`,
  dealsGiven: "deals set in advance",
  wall: "Wall",
  walls: {
    "": "Colored",
    WALL_RULE_GRAY: "Gray wall",
    WALL_RULE_MOSAIC1: "Mosaic 1",
    WALL_RULE_MOSAIC2: "Mosaic 2",
  },
  /** @type {Words} */
  wallNotes: {
    "": "Each color has its place in each row.",
    WALL_RULE_GRAY: "You choose each tile's column.",
    WALL_RULE_MOSAIC1: "You choose the columns, and five printed spaces score double.",
    WALL_RULE_MOSAIC2: "You choose the columns around five printed spaces, for higher bonuses.",
  },
  /** @type {OfText} */
  wallNamed: (name) => `the wall ${name}`,
  specialFactories: "Special factories: some have an effect, drawn anew each round",
  ownFloor: "own floor costs",
  ownBonuses: "own bonuses",
  floorCostsField: "Floor costs: seven digits",
  bonusesField: "Bonuses: row, column, color",
  allowHints: "Players may ask for hints",
  clock: "Clock",
  clocks: { none: "No clock", move: "30 s a move", blitz: "5 min + 5 s", rapid: "15 min + 10 s" },
  /** @type {Words} */
  units: { milliseconds: "ms", seconds: "s", minutes: "min", hours: "h", days: "d" },
  /** @type {OfText} */
  perMove: (time) => `${time} a move`,
  lateIsMoved: "the referee moves for a late player",
  lateForfeits: "a late player loses",
  whoStarts: "Who starts",
  drawLots: "Draw lots",
  moreOptions: "More options",
  asPreset: "By the rules",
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
  slowStart: "The server is slow to answer. Still trying…",
  playOnFromHere: "Play on from here",
  briefly: { playOnFromHere: "Play on", copyMoment: "Link", saveRecord: "Save" },
  /** @type {(round: number, seat: number, rules: string) => string} */
  playOnNote: (round, seat, rules) =>
    `Round ${round}, with seat ${seat} to move. ${rules}. Later rounds get new deals.`,
  myMatches: "My matches",
  showMatches: "Which matches to show",
  allMatches: "All",
  private: "Private",
  noSuchMatches: "No match is at that stage.",
  listFailed: "This list may be out of date.",
  timedMatchRuns: "Your timed match is under way",
  yourClockRuns: "Your turn, and your clock is running",
  matches: "Public matches",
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
  /** @type {OfNumber} */
  game: (n) => `Game ${n}`,
  /** @type {(line: number, problem: string) => string} */
  onLine: (line, problem) => `On line ${line}: ${problem}`,
  recordFile: "Choose a file",
  recordText: "Or paste the record",
  recordTooLarge:
    "That is more than 500 KB. Open one of its games with: azul replay FILE --game N --html game.html",

  // Before and after a game
  waiting: "Waiting for players",
  invite: "Invite the others",
  /** @type {OfNumber} */
  linkFor: (n) => `Link for seat ${n}`,
  linkIsLocal: "It works on this computer only.",
  linkHoldsGame: "It holds the game so far, so anyone who has it can watch that.",
  invitationsWatch:
    "Whoever has one of these links can watch the match, also once its seat is taken.",
  copy: "Copy",
  copied: "The link is copied.",
  loopbackNote: "This link works on this computer only. For other devices, start the table with:",
  takeSeat: "Take a seat",
  otherSeatOpen: "The seat in this link is taken, but another one is open.",
  invitationUsed:
    "Somebody has already used this invitation. Ask the host for a link to another seat.",
  invitationSpent: "The seat in this link is taken, so you are watching.",
  /** @type {OfNumber} */
  fillSeat: (n) => `Give seat ${n} to a bot or a person here`,
  giveSeat: "Give the seat",
  leave: "Leave the match",
  callOffQuestion: "Call this match off?",
  callOffNote: "It ends for everyone, and its links stop offering seats.",
  callOff: "Call the match off",
  calledOff: "The match was called off",
  calledOffBriefly: "Called off",
  nobodyWins: "Nobody wins",
  gameOver: "The game is over",
  /** @type {(names: string[]) => string} */
  wins: (names) => (names.length > 1 ? `${names.join(" and ")} share the win` : `${names[0]} wins`),
  /** @type {Words} */
  endings: {
    ENDING_ROW_COMPLETED: "A wall row was completed.",
    ENDING_NO_TILES: "No tile was left to deal.",
    ENDING_ROUND_LIMIT: "The last round was played.",
    ENDING_DRAW: "The players agreed on a draw.",
    ENDING_DECIDED: "The organizer decided the result.",
    ENDING_ABORTED: "It was called off, and nobody wins.",
    ENDING_EXPIRED: "Nobody moved for too long.",
  },
  /** @type {(name: string, reason: string) => string} */
  forfeits: (name, reason) => `${name} ${FORFEITS[reason] ?? "forfeited"}`,
  /** @type {OfNumber} */
  place: (n) => ["1st", "2nd", "3rd", "4th"][n - 1],
  /** @type {OfText} */
  lastBecause: (reason) => `${FORFEITS[reason] ?? "forfeited"}, so comes last`,
  wonTie: "wins the tie with more complete rows",
  rematch: "Rematch",
  joinRematch: "Join the rematch",
  toRematch: "Go to the rematch",
  rematchWanted: "Rematch?",
  rematchDeclined: "The rematch was declined.",
  rematchOff: "The rematch is off.",
  draw: "A draw",
  watchRematch: "Watch the rematch",
  waitingForRematch:
    "This is a rematch. It starts once every player of the last match has accepted.",
  toLastMatch: "Go to the last match",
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
  roundWord: "Round",
  /** @type {Record<import("../table/factory.js").Kind, OfText>} What each special factory does. */
  specials: {
    extra: () => "Is dealt a fifth tile",
    pull: (color) => `Pulls ${color || "its color"} from its neighbors`,
    keep: () => "Leftovers stay on it",
    split: () => "Leftovers go to its neighbors",
    shield: () => "Shields its taker's floor once",
  },
  shield: "the shield",
  shieldIsHeld: "taken as a shield",
  /** @type {(color: string, factor: number) => string} */
  printedFor: (color, factor) =>
    `is for ${color} only${factor > 1 ? ` and scores ×${factor}` : ""}`,
  /** @type {(row: number, column: number, color: number) => string} */
  bonusesAre: (row, column, color) => `Bonuses: ${row} a row, ${column} a column, ${color} a color`,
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
  /** @type {(color: string, source: string, target: string) => string} */
  tried: (color, source, target) => `It tried ${color} from ${source} to ${target}`,
  /** @type {OfText} */
  pickNeighbor: (tiles) => `Leftovers: send ${tiles} to one of the lit factories.`,
  /** @type {(name: string, tiles: string, factory: string) => string} */
  sent: (name, tiles, factory) => `${name} sent ${tiles} to ${factory}`,
  /** @type {(tiles: string, factory: string) => string} */
  toSend: (tiles, factory) => `Send ${tiles} to ${factory}`,
  leftovers: "leftovers",
  withShield: "with the shield",
  shieldCatches: "the shield catches one",
  /** @type {(times: string, points: number) => string} */
  multiplied: (times, points) => `${times} on this space makes ${points}`,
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
  /** @type {OfNumber} */
  couldScore: (points) => `can score ${points} on the wall`,
  wouldDrop: "no column is open, so the line would fall to the floor",
  /** @type {(tiles: string, source: string, target: string) => string} */
  toTake: (tiles, source, target) => `${tiles} from ${source} to ${target}`,
  /** @type {(line: number, column: number) => string} */
  toPlace: (line, column) => `line ${line} to column ${column}`,
  /** @type {OfText} */
  hintIs: (move) => `Hint: ${move}`,
  /** @type {OfText} */
  chanceToWin: (chance) => `${chance} to win`,
  /** @type {OfText} */
  refereeMovesFor: (name) => `The referee moves for ${name}`,
  paused: "Paused",
  resumed: "The match goes on",
  takeBack: "Take back",
  nothingToTakeBack: "You have made no move to take back.",
  /** @type {OfNumber} */
  movesTakenBack: (n) => `${n} ${n === 1 ? "move" : "moves"} taken back`,
  letBotPlayOn: "Let a bot play on",
  whoLeft: "For whom",
  botPlaysOnNote: "That player loses the seat, and the bot plays it to the end.",
  /** @type {(bot: string, seat: number) => string} */
  botTakesOver: (bot, seat) => `The bot ${bot} takes over seat ${seat}`,
  /** @type {(name: string, seat: number) => string} */
  takesSeat: (name, seat) => `${name} takes seat ${seat}`,
  /** @type {(seat: number, toBot: boolean) => string} */
  seatLost: (seat, toBot) =>
    `The host ${toBot ? "gave" : "opened"} your seat, number ${seat}, ${toBot ? "to a bot" : "for somebody else"}. You are watching.`,
  /** @type {OfNumber} */
  seatOpened: (n) => `Seat ${n} is open again`,
  connected: "connected",
  notConnected: "not connected",
  /** @type {(name: string, reason: string) => string} */
  warned: (name, reason) => `A warning: ${name} ${FORFEITS[reason] ?? "failed to move"}`,
  /** @type {OfNumber} */
  warningsAllowed: (n) => `${n} ${n === 1 ? "warning" : "warnings"} first`,
  /** @type {(name: string, time: string) => string} */
  timeAdded: (name, time) => `${name} gets ${time} more`,
  offer: "Offer",
  offerTitle: "Make an offer",
  offerNote: "It takes effect once everyone agrees. It lapses after a while, or when they play on.",
  /** @type {Words} */
  makeOffer: {
    OFFER_KIND_DRAW: "Offer a draw",
    OFFER_KIND_ABORT: "Offer to call the match off",
    OFFER_KIND_TAKE_BACK: "Ask to take my last move back",
  },
  /** @type {Words} */
  offers: {
    OFFER_KIND_DRAW: "a draw",
    OFFER_KIND_ABORT: "calling the match off",
    OFFER_KIND_TAKE_BACK: "a take-back",
    OFFER_KIND_REMATCH: "a rematch",
  },
  /** @type {OfText} */
  youOffered: (offer) => `You proposed ${offer}.`,
  /** @type {(names: string[], offer: string) => string} */
  offeredBy: (names, offer) =>
    `${names.join(" and ")} ${names.length > 1 ? "propose" : "proposes"} ${offer}.`,
  /** @type {Record<string, ((name: string, offer: string) => string) | undefined>} */
  offerAnswers: {
    OFFER_ACTION_DECLINE: (name, offer) => `${name} declined ${offer}.`,
    OFFER_ACTION_WITHDRAW: (name, offer) => `${name} no longer proposes ${offer}.`,
  },
  /** @type {OfText} */
  offerLapsed: (offer) => `The offer of ${offer} has lapsed.`,
  accept: "Accept",
  decline: "Decline",
  withdraw: "Withdraw",
  hint: "Hint",
  skip: "Skip",
  resign: "Resign",
  whoResigns: "Who resigns",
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
  /** @type {OfNumber} */
  roundScored: (n) => `Round ${n} is scored`,
  /** @type {(name: string, before: number, after: number) => string} */
  scoreChange: (name, before, after) => `${name} ${before} → ${after}`,
  scoring: "How the points were scored",
  seeScoring: "see how the points were scored",
  nothingScored: "No line was full, and the floor was empty.",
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
  /** @type {Record<string, OfText>} */
  verdicts: {
    VERDICT_UNSPECIFIED: () => "The search did not reach this move",
    VERDICT_BEST: () => "The best move",
    VERDICT_GOOD: () => "As good as the best",
    VERDICT_INACCURATE: (points) => `${points} points behind the best`,
    VERDICT_MISTAKE: (points) => `A mistake: ${points} points behind the best`,
    VERDICT_DECISIVE: () => "Gives up a sure win, or makes a loss sure",
  },
  /** @type {(from: string, to: string) => string} */
  fromTo: (from, to) => `${from} → ${to}`,
  /** @type {(done: number, total: number) => string} */
  analyzed: (done, total) => `${done} of ${total} moves are analyzed.`,
  decisive: "decisive",
  study: "Analysis and notes",
  bestMoves: "The best moves",
  expectedLead: "The final lead to expect.",
  leadAndChance: "The final lead to expect, and the chance of winning.",
  mistakes: "Mistakes, costliest first",
  noMistakes: "No move gave up much.",
  nextMistake: "Next mistake",
  showBetter: "Show the best",
  showPlayed: "Show the move",
  /** @type {OfNumber} */
  move: (n) => `Move ${n}`,
  /** @type {OfNumber} */
  betterAt: (n) => `Better at move ${n}`,
  /** @type {OfNumber} */
  playedAt: (n) => `Played at move ${n}`,
  /** @type {OfNumber} */
  otherAt: (n) => `Also possible at move ${n}`,
  copyMoment: "Copy a link to this moment",
  botsThoughts: "What the bots thought",
  noThoughts: "Nothing was noted at this moment.",
  stderr: "What the bot printed",
  /** @type {Words} The messages of an exchange with a language model. */
  roles: {
    system: "The instructions",
    user: "The prompt",
    correction: "Asked again",
    reasoning: "The model's reasoning",
    assistant: "The model's reply",
    outage: "The provider failed",
  },
  analyst: "the analysis",
  /** @type {OfText} */
  atStartUp: (name) => `${name}, while starting`,
  /** @type {OfText} */
  ownValue: (value) => `Its own value: ${value}`,
  /** @type {OfText} */
  valuesOf: (name) => `The lead that ${name} expected at each move, and that of the analysis`,
  stepToMove: "Step to a move to see its analysis.",

  // Puzzles
  puzzleOfTheDay: "Puzzle of the day",
  solveIt: "Solve it",
  findingPuzzle: "Finding a puzzle…",
  /** @type {OfNumber} */
  puzzle: (n) => `Puzzle ${n}`,
  /** @type {OfText} */
  puzzleOf: (date) => `The puzzle of ${date}`,
  /** @type {OfNumber} */
  difficulty: (share) => (share < 1 / 3 ? "easy" : share < 2 / 3 ? "medium" : "hard"),
  solver: "Solver",
  defense: "Defense",
  findTheWin: "Find the win",
  puzzleTask: "Win the game in this round, against any defense.",
  stillWinning: "Right. Go on",
  winLetGo: "That lets the win go",
  tryAgain: "Try another move",
  startAgain: "Start again",
  showSolution: "Show the move",
  solved: "Solved",
  /** @type {(own: number, other: number) => string} */
  solvedNote: (own, other) => `You win, ${own} to ${other}.`,
  nextPuzzle: "Another puzzle",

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
    INVITATION_VOID: "This invitation no longer works. Ask the host for a new link.",
    SEAT_GIVEN_AWAY: "Your seat in this match was given to someone else.",
    MATCH_PAUSED: "The match is paused.",
    MATCH_STARTED: "The match has started.",
    MATCH_NOT_STARTED: "The match has not started.",
    NOT_YOUR_TURN: "It is not your turn.",
    SEAT_FORFEITED: "That player is out of the game.",
    TOO_FEW_MOVES: "There is no move to take back.",
    TOO_MANY_CHANGES: "This match has been changed too often.",
    TOO_MANY_MATCHES: "The server has too many matches. Try again later.",
    RATE_LIMITED: "The server asks for a short pause.",
    SHUTTING_DOWN: "The server is stopping.",
    DATABASE_UNAVAILABLE: "The server can't reach its database.",
    STORAGE_FAILED: "The server could not save that, so nothing has changed.",
    UNKNOWN_BOT: "This server does not have that bot.",
    INVALID_POSITION: "The position in this link is damaged. Perhaps the link was cut short.",
    ANALYSIS_DISABLED: "Hints and analysis are switched off here.",
    ANALYSIS_FAILED: "The analysis failed.",
    NOT_ALLOWED: "That is not allowed in this match.",
    NO_PUZZLE: "There is no such puzzle.",
    NO_RECORD: "This link holds no record.",
    UNREACHABLE: "The server is out of reach.",
    TIME_EXPIRED: "Time ran out before that move.",
    WRONG_TURN: "The game has moved on.",
    API_KEY_REQUIRED: "This server needs a key.",
  },

  /** @type {Record<import("../table/factory.js").Kind, string>} */
  specialRules: {
    extra: "After the deal it draws one more tile from the bag.",
    pull: "After the deal it takes one tile of its color from each neighbor that has one.",
    keep: "What you leave stays on it, and does not slide to the center.",
    split: "You send each color that you leave to one of its two neighbors.",
    shield:
      "You take the factory with the tiles. It catches the next tile or marker that would fall on your floor in this round, at no cost.",
  },
  printedSpace: "For red only",
  doubledSpace: "For blue only, and scores double",
  parts: {
    factory: "A factory",
    center: "The center",
    marker: "The marker",
    lines: "Pattern lines",
    wall: "The wall",
    floor: "The floor",
    score: "Score",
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
      text: "The game ends after the round in which someone completes a row of the wall. Then each complete row earns 2, each complete column 7, and each color with all five tiles 10, or whatever else is printed in the corner of your board. On a tie, more complete rows win.",
    },
    variants: {
      title: "Other ways to play",
      text: "Under the house rules, unfinished lines are emptied each round, discards go back into the bag, and you may choose the floor only if no line accepts your tiles. On the gray wall you choose each tile's column, and a color may stand only once in each row and column.",
    },
    mosaic: {
      title: "The mosaics",
      text: "A mosaic plays as the gray wall, but five of its spaces are printed. A printed space takes only its own color, though that color may also go elsewhere in its row or column. Mosaic 1 doubles the points of a tile that is laid on a printed space. Mosaic 2 pays higher bonuses.",
    },
    special: {
      title: "Special factories",
      text: "Before each round, one factory for each player is drawn to be special, and gets a gilded rim. The factories form a ring, so the last is a neighbor of the first.",
    },
    keys: {
      title: "By keyboard",
      text: "Arrows move and Enter picks. With tiles in hand, 1 to 5 choose a line, F the floor, and Esc puts them back. H asks for a hint. In an analyzed replay, M goes to the next mistake.",
    },
  },
};
