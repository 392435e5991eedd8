// The league's words in English. Every other language has the same shape.

import { isolate } from "../../text/describe.js";

/** @typedef {Record<string, string>} Words */
/** @typedef {(number: number) => string} OfNumber */
/** @typedef {(first: number, second: number) => string} OfTwo */
/** @typedef {(text: string) => string} OfText */

export const en = {
  // Every page
  leaderboard: "Leaderboard",
  myEntry: "My entry",
  organizer: "Organizer",
  toLeaderboard: "To the leaderboard",
  signIn: "Sign in",
  signOut: "Sign out",
  signUp: "Sign up",
  entrantsOnly: "This league is for its entrants only.",
  yourLink: "Your personal link",
  newHere: "New here?",
  code: "The league's code",
  search: "Find a name",
  nobodyFound: "Nobody has such a name.",
  open: "Submissions are open",
  closed: "Submissions are closed",
  /** @type {OfText} */
  closesAt: (time) => `Submissions close ${time}`,
  paused: "The games are paused",
  /** @type {OfNumber} */
  seats: (n) => `${n} players`,
  /** @type {(played: string, games: string) => string} */
  playedOf: (played, games) => `${played} of ${games} games are played`,

  // The leaderboard
  place: "Place",
  entrant: "Entrant",
  rating: "Rating",
  interval: "95% interval",
  games: "Games",
  boss: "Boss",
  you: "You",
  provisional: "Placing",
  higher: "Higher places",
  lower: "Lower places",
  /** @type {OfText} */
  aboutRatings: (games) =>
    `Ratings are in Elo points, with greedy at 0, and come from ${games} games. The band is each rating's 95% interval.`,
  final: "The final",
  secretHash: "The hash of the deals' secret:",

  // An entrant
  /** @type {OfNumber} */
  version: (n) => `Version ${n}`,
  /** @type {OfNumber} */
  shortVersion: (n) => `v${n}`,
  /** @type {OfNumber} */
  myVersion: (n) => `My version ${n}`,
  /** @type {OfNumber} */
  versionPlays: (n) => `Version ${n} plays`,
  /** @type {OfNumber} */
  gameCount: (n) => `${n} games`,
  disqualified: "Disqualified",
  copyMyLink: "Copy my link",
  history: "Rating over time",
  noRatingYet: "A rating appears after the first games.",
  versions: "Versions",
  noVersions: "Nothing is handed in yet.",
  active: "Plays",
  /** @type {Words} */
  statuses: {
    VERSION_STATUS_WAITING: "Waiting",
    VERSION_STATUS_BUILDING: "Being built",
    VERSION_STATUS_CHECKING: "Being checked",
    VERSION_STATUS_ACCEPTED: "Accepted",
    VERSION_STATUS_REFUSED: "Refused",
    VERSION_STATUS_SUSPENDED: "Suspended",
  },
  /** @type {OfTwo} */
  stronger: (n, percent) => `Stronger than version ${n} (${percent}% sure)`,
  /** @type {OfTwo} */
  weaker: (n, percent) => `Weaker than version ${n} (${percent}% sure)`,
  /** @type {OfTwo} */
  tooClose: (n, percent) => `Too close to call: a ${percent}% chance that it beats version ${n}`,
  why: "Why?",
  activate: "Play this one",
  source: "Source",
  rivals: "Rivals",
  recordLegend: "ahead · level · behind",
  rival: "Rival",
  result: "Result",
  anyRival: "Any rival",
  anyResult: "Any result",
  /** @type {Words} */
  results: {
    GAME_RESULT_WIN: "Won",
    GAME_RESULT_DRAW: "Shared",
    GAME_RESULT_LOSS: "Lost",
    GAME_RESULT_FORFEIT: "Forfeit",
  },
  /** @type {Words} */
  kinds: {
    GAME_KIND_UNRATED: "unrated",
    GAME_KIND_GRADED: "for grades",
  },
  noGames: "No such games yet.",
  newer: "Newer",
  older: "Older",
  askForGames: "Play unrated games",
  aboutUnrated: "Your active version plays them. They change no rating.",
  play: "Play",
  /** @type {OfNumber} */
  gamesAsked: (n) => `${n} games will appear among yours.`,
  /** @type {OfNumber} */
  gamesWaiting: (n) => `${n} unrated games are waiting`,
  /** @type {OfText} */
  whyForfeit: (name) => `Why ${isolate(name)} forfeited`,

  // Handing in
  handIn: "Hand in a bot",
  dropBot: "Drop a zip or a .py file, or choose one",
  /** @type {OfNumber} */
  dropLimit: (mb) => `At most ${mb} MB`,
  /** @type {OfNumber} */
  submissionsLeft: (n) => `${n} left today`,
  notAFile: "This can't be read. If it is a folder, zip it first.",
  uploading: "Sending…",
  /** @type {OfNumber} */
  waitingBehind: (n) => (n ? `Waiting, behind ${n} more…` : "Waiting for a free core…"),
  building: "Building…",
  /** @type {OfNumber} */
  checking: (n) => `Trying it in ${n} positions…`,
  /** @type {OfNumber} */
  accepted: (n) => `Version ${n} is accepted, and now plays for you.`,
  /** @type {OfNumber} */
  refused: (n) => `Version ${n} is refused. If you had one that works, that plays on.`,
  /** @type {OfNumber} */
  suspended: (n) => `Version ${n} kept forfeiting, so it is suspended.`,
  output: "What it printed",
  command: "Command",
  repeatIt: "To repeat it at home, run this in the bot's folder:",
  termsTitle: "Limits, packages and the terminal",
  /** @type {OfTwo} */
  limits: (mb, seconds) =>
    `A bot has ${mb} MB of memory, ${seconds} s to start, and no network. It may use these Python packages:`,
  packages: "Packages",
  fromTerminal: "From a terminal, with your own link in place of LINK:",

  // The organizer
  entries: "Entries",
  onLadder: "On the ladder",
  unchecked: "To check",
  working: "The workers are busy",
  resting: "The workers rest",
  fault: "A recent fault:",
  pause: "Pause the games",
  resume: "Resume the games",
  close: "Close submissions",
  reopen: "Open submissions",
  invite: "Invite",
  dropRoster: "Drop a roster, or choose one",
  aboutRoster: "A CSV file from your gradebook. People with the same Team share an entry.",
  /** @type {OfNumber} */
  invited: (n) => `Everyone on the roster has a link (${n} in all).`,
  noEntries: "Nobody is invited yet.",
  nothingYet: "Nothing handed in",
  /** @type {OfNumber} */
  searchForMore: (n) => `Search to find the other ${n}.`,
  copyLink: "Copy link",
  renew: "Renew",
  revoke: "Revoke",
  revoked: "Revoked",
  oldLinkStops: "The link that this person has now will stop working.",
  linkRenewed: "The new link is ready to copy.",
  linkRevoked: "The link is revoked.",
  disqualify: "Disqualify",
  reinstate: "Reinstate",
  /** @type {OfText} */
  disqualifyWho: (name) => `Disqualify ${isolate(name)}`,
  reason: "The reason, for the entrant to read",
  suspicions: "Worth a look",
  noSuspicions: "No entry looks like a copy.",
  /** @type {OfText} */
  holdsWeights: (file) => `${isolate(file)} holds the champion's weights.`,
  /** @type {(other: string, share: number, usual: number) => string} */
  resembles: (other, share, usual) =>
    `It picks the same move as ${isolate(other)} in ${share}% of positions, where ${usual}% is usual.`,
  startFinal: "Start the final",
  aboutFinal: "A round robin of the active versions, which anyone can verify.",
  closeFirst: "It can start once submissions are closed.",
  finalIsForGood: "There is one final. Once it has started, submissions stay closed.",
  finalBest: "How many from the top (empty for all)",
  finalGames: "Games in all (empty for about 100 each)",
  /** @type {OfText} */
  finalWonBy: (name) => `${isolate(name)} came first.`,
  seeStandings: "See the standings",
  grades: "Grades",
  aboutGrades: "Every entrant plays the bosses that you choose, on the same secret deals.",
  startGrading: "Play for grades",
  bosses: "Bosses",
  chooseBoss: "Choose at least one boss.",
  gamesEach: "Games against each boss",
  saveGrades: "Save the grades",

  // Refusals. The last two of `reasons` are the pages' own.
  /** @type {Words} */
  reasons: {
    WRONG_TOKEN: "This is not yours to see or do. Sign in with your own link.",
    NOT_IN_LEAGUE: "There is no such entrant or version here.",
    MATCH_NOT_FOUND: "There is no such game here.",
    NAME_TAKEN: "Another entry has this name.",
    SUBMISSIONS_CLOSED: "Submissions are closed.",
    DISQUALIFIED: "The organizer has disqualified this entry.",
    LINK_VOID: "This link does not work. Ask the organizer for a new one.",
    WRONG_CODE: "This is not the league's code.",
  },
  /** @type {Words} */
  reasonsWithDetail: {
    INVALID_ENTRY: "This can't be taken:",
    DAILY_LIMIT: "That is too many for today:",
    NOT_READY: "Not now:",
  },
};
