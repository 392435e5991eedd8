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
  /** @type {OfNumber} */
  warnings: (n) => (n === 1 ? "1 warning allowed" : `${n} warnings allowed`),
  /** @type {OfText} */
  extendedUntil: (time) => `Extended until ${time}`,
  signInByProvider: "Sign in with your institution's account",
  staff: "Staff",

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
  /** @type {OfText} */
  ratedAfresh: (time) =>
    `The clock or the limits changed on ${time}, so the ratings started afresh.`,
  /** @type {OfNumber} */
  finalNumber: (n) => `Final ${n}`,
  whichFinal: "Which final",
  /** @type {OfNumber} */
  finalReplaced: (n) => `Final ${n} has replaced this one.`,
  finalOutdated:
    "Since this final, one of its entrants was disqualified or one of its games was voided.",
  aboutFinalRatings:
    "These ratings come from the final's games alone, with the average finalist at 0, so they can't be compared with the leaderboard's.",
  announcements: "Announcements",
  noAnnouncements: "Nothing is announced.",
  announce: "Announce",
  announcementText: "The text, for all who can see the leaderboard",
  takeDown: "Take down",

  // Getting started
  getStarted: "Get started",
  system: "Your system",
  stepPython: "With Python 3.11 or later, make an environment in a new folder.",
  stepPythonOnWindows:
    "With Python 3.11 or later, make an environment in a new folder. Use the Command Prompt.",
  stepInstall: "Install Azul Arena and the league's packages.",
  /** @type {OfText} */
  stepAskForWheel: (version) =>
    `Ask the organizer for the wheel of Azul Arena ${version}, and install it.`,
  stepNewBot: "Start a bot. Its README says what to edit.",
  stepTry: "Try it under the league's rules and clock.",
  stepSubmit: "Hand it in. This line holds your own link, so keep it to yourself.",
  stepSubmitWithLink: "Hand it in, with your own link in place of YOUR_LINK.",
  stepGames: "Later, download the games that it lost, with its logs.",
  limitsTitle: "Limits and packages",
  /** @type {(mb: number, seconds: number, versions: number) => string} */
  entryLimits: (mb, seconds, versions) =>
    `An entry has at most ${mb} MB, and ${seconds} s to build. You can hand in ${versions} versions a day.`,
  wheels: "Files to install",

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
  tooClose: (n, percent) => `Too close to call: its chance to beat version ${n} is ${percent}%`,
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
    GAME_KIND_RATED: "rated",
    GAME_KIND_UNRATED: "unrated",
    GAME_KIND_GRADED: "for grades",
    GAME_KIND_FINAL: "the final",
    GAME_KIND_RERUN: "run again",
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
  /** @type {OfText} */
  knownAs: (alias) => `Other entrants see ${isolate(alias)}`,
  byOrganizer: "handed in by the organizer",
  kind: "Kind",
  anyKind: "Any kind",

  // A game
  aboutGame: "About this game",
  /** @type {OfText} */
  whyWarned: (name) => `Why ${isolate(name)} was warned`,
  runAgain: "Run it again",
  rerunWaits: "It waits to be run again.",
  /** @type {OfText} */
  ranAgain: (time) => `Run again on ${time}`,
  void: "Void",
  voidGame: "Void the game",
  voidReason: "The reason, for all who can see the game",
  /** @type {(time: string, reason: string) => string} */
  voided: (time, reason) => `Voided on ${time}: ${isolate(reason)}`,
  /** @type {Words} */
  aboutVoid: {
    GAME_KIND_RATED: "The games of its set leave the ratings, for good.",
    GAME_KIND_GRADED: "Its set is played again, in a new grading that replaces the old one.",
    GAME_KIND_FINAL:
      "The final keeps its result and is marked as outdated. You can then play it again.",
    other: "It is marked as void, for good.",
  },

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
  waitingBehind: (n) => (n ? `Waiting, behind ${n} more…` : "Waiting for its check…"),
  building: "Building…",
  /** @type {OfNumber} */
  checking: (n) => `Trying it in ${n} positions…`,
  /** @type {OfNumber} */
  accepted: (n) => `Version ${n} is accepted.`,
  /** @type {OfNumber} */
  refused: (n) => `Version ${n} is refused. If you had one that works, that plays on.`,
  /** @type {OfNumber} */
  suspended: (n) => `Version ${n} kept forfeiting, so it is suspended.`,
  output: "What it printed",
  command: "Command",
  repeatIt: "To repeat it at home, run this in the bot's folder:",
  /** @type {OfTwo} */
  limits: (mb, seconds) =>
    `A bot has ${mb} MB of memory, ${seconds} s to start, and no network. It may use these Python packages:`,
  packages: "Packages",
  fromTerminal: "From a terminal, and the limits",
  handInFor: "Hand in for this entry",
  /** @type {OfNumber} */
  unchanged: (n) => `These are the files of version ${n}, which keeps its rating.`,
  playsNow: "It is the one that plays.",
  /** @type {OfNumber} */
  handedIn: (n) => `Version ${n} is handed in.`,
  notHandedIn: "Your file is not handed in.",
  uploadStopped: "Sending stopped when you left the account.",

  // The organizer
  entries: "Entries",
  onLadder: "On the ladder",
  unchecked: "To check",
  working: "The workers are busy",
  resting: "The workers rest",
  fault: "The server's own trouble, for which the work waits:",
  pause: "Pause the games",
  resume: "Resume the games",
  close: "Close submissions",
  reopen: "Open submissions",
  invite: "Invite",
  dropRoster: "Drop a roster, or choose one",
  aboutRoster: "A CSV file from your gradebook. You see how it is read before anyone is invited.",
  /** @type {OfNumber} */
  invited: (n) => `People on this roster who have a link: ${n}`,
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
  finalCloses: "Once it has started, submissions stay closed.",
  finalBest: "How many from the top (empty for all)",
  finalGames: "Games in all (empty for about 100 each)",
  /** @type {OfText} */
  finalWonBy: (name) => `${isolate(name)} came first.`,
  seeStandings: "See the standings",
  grades: "Grades",
  aboutGrades: "Every entrant plays the bosses that you choose, on the same secret deals.",
  startGrading: "Play for grades",
  bosses: "Bosses",
  chooseOne: "Choose at least one.",
  gamesEach: "Games against each boss",
  saveGrades: "Save the grades",
  /** @type {Words} */
  sections: {
    people: "People",
    results: "Results",
    copies: "Copying",
    staff: "Staff",
  },
  aboutClose: "Nobody can hand in a bot then, except with an extension.",
  aboutReopen: "Everyone can hand in bots again.",
  saveLinks: "Save all links",
  more: "More…",
  renewLink: "Give a new link",
  revokeLink: "Revoke the link",
  rename: "Correct the name",
  remove: "Remove",
  aboutRemove:
    "For someone who was invited by mistake. Their link stops working, and past gradings keep their row.",
  forget: "Erase for good",
  aboutForget:
    "This person's name, email and id are erased from the league and its grades. Rivals keep their games. It can't be undone.",
  /** @type {OfText} */
  forgetsEntries: (names) => `The source and the logs of ${names} are erased too.`,
  extend: "Extend",
  /** @type {OfText} */
  until: (zone) => `Until (${zone})`,
  aboutExtension: "Until then this entry can hand in, also while submissions are closed.",
  aboutEndingExtension: "Leave it empty to take the extension back.",
  aboutReinstate: "The entry returns to the ladder.",
  makeBoss: "Make a boss",
  bossName: "The boss's name: letters, digits, - and _",
  aboutBoss: "A copy of this version joins the bosses. Only the staff can read its source.",
  /** @type {OfText} */
  bossMade: (name) => `${isolate(name)} is a boss now.`,
  aboutBosses: "Any accepted version can be made a boss, on its entrant's page.",
  retire: "Retire",
  aboutRetire: "This boss leaves the ladder. Its games stay.",
  aboutSuspicions: "These are reasons to read the source, in any version. They prove nothing.",
  /** @type {(other: string, files: string) => string} */
  sharesFiles: (other, files) => `${isolate(other)} handed in the same files earlier: ${files}`,
  otherSource: "The other's source",
  saveSources: "Save everyone's source",
  startFinalAgain: "Play it again",
  aboutFinalAgain:
    "A new final is played with today's entries. The last one stays, marked as replaced.",
  /** @type {OfText} */
  finalTiedBy: (names) => `${names} are tied for first place.`,
  gradingName: "Its name, such as Week 3",
  /** @type {OfText} */
  replacedBy: (name) => `Replaced by ${isolate(name)}`,
  /** @type {OfText} */
  corrects: (name) => `Corrects ${isolate(name)}`,
  /** @type {OfText} */
  changedSince: (names) => `Changed since: ${names}`,
  /** @type {(names: string, n: number) => string} */
  andMore: (names, n) => `${names} and ${n} more`,
  regrade: "Grade some again",
  aboutRegrade:
    "The entries that you choose play the same deals, as they are today. The others keep their grades. This makes a new grading, and the old one stays.",
  giveUp: "Give up",
  aboutGiveUp: "This grading stops, and gives no grades.",
  assistants: "Assistants",
  addAssistant: "Add an assistant",
  add: "Add",
  aboutAssistants: "They can read everything and grade, but can't change settings or people.",
  ownLink: "Your own link",
  aboutOwnLink: "Renew it if someone else may have seen it. The old one stops working.",
  ownLinkRenewed: "This browser has your new link. The command azul league link prints it.",
  staffLog: "What the staff have done",
  noActions: "Nothing yet.",
  theOrganizer: "The organizer",
  /** The server words them in English. @type {Words} */
  actions: {},

  // A roster
  /** @type {OfText} */
  stillRevoked: (names) => `These have none, since theirs is revoked: ${names}`,
  rosterTooLarge:
    "This file is too large for the page. Leave out the columns of grades, or use azul league invite.",
  /** @type {OfNumber} */
  inviteThem: (n) => (n === 1 ? "Invite 1 person" : `Invite ${n} people`),
  /** @type {OfNumber} */
  column: (n) => `Column ${n}`,
  row: "Row",
  people: "People",
  skipped: "Skipped rows",
  encoding: "If the names look wrong, try another encoding",
  /** @type {Words} */
  roles: {
    ROSTER_ROLE_UNSPECIFIED: "Skipped",
    ROSTER_ROLE_NAME: "Name",
    ROSTER_ROLE_EMAIL: "Email",
    ROSTER_ROLE_ID: "Id",
    ROSTER_ROLE_TEAM: "Team",
  },
  /** @type {(people: number, teams: number, alone: number) => string} */
  rosterCounts: (people, teams, alone) => `People: ${people} · Teams: ${teams} · Alone: ${alone}`,
  /** @type {(row: number, why: string, text: string) => string} */
  skippedRow: (row, why, text) => `Row ${row} is skipped (${why}): ${isolate(text)}`,
  /** @type {Words} */
  skipReasons: {
    SKIP_REASON_TITLE: "above the headings",
    SKIP_REASON_REPEAT: "a repeat",
    SKIP_REASON_NO_PERSON: "no person",
    SKIP_REASON_CHOSEN: "your choice",
  },
  /** @type {Record<string, (text: string, row: number, number: number) => string>} */
  doubts: {
    ROSTER_DOUBT_KIND_NO_HEADING: () => "No row of headings is found.",
    ROSTER_DOUBT_KIND_NO_NAMES: () => "Choose the column of names below.",
    ROSTER_DOUBT_KIND_TWIN_COLUMNS: (text) => `Two columns are headed ${text}. Choose one below.`,
    ROSTER_DOUBT_KIND_LARGE_TEAM: (text, _, n) =>
      `${n} people would share the entry ${text}, with its source and grades.`,
    ROSTER_DOUBT_KIND_NO_TEAM: (text) =>
      `${text} may be a part of the class, or several groups, and not a team.`,
    ROSTER_DOUBT_KIND_NAMELESS: (text, row) => `Row ${row} has no name: ${text}`,
    ROSTER_DOUBT_KIND_EXTRA_CELLS: (text, row) =>
      `Row ${row} has more cells than there are headings: ${text}`,
    ROSTER_DOUBT_KIND_NO_EMAIL: (text, row) => `In row ${row}, ${text} is no email address.`,
    ROSTER_DOUBT_KIND_ROUNDED_ID: (text, row) =>
      `In row ${row}, a spreadsheet has rounded the id to ${text}.`,
    ROSTER_DOUBT_KIND_SAME_PERSON: (text, row, n) =>
      `Rows ${n} and ${row} can't be told apart: ${text}`,
    ROSTER_DOUBT_KIND_REMARK: (text, row) => `Row ${row} looks like a remark: ${text}`,
  },
  firstRowHeads: "The first row has them",
  noRowHeads: "There are none",
  takeFirstTwin: "Take the first",
  noTeams: "Everyone enters alone",
  theyAreTeams: "These are teams",
  skipRow: "Leave the row out",

  // Refusals. LINK_VOID, WRONG_CODE and those about a sign-in are the pages' own.
  /** @type {Words} */
  reasons: {
    WRONG_TOKEN: "This is not yours to see or do. Sign in with your own link.",
    NOT_IN_LEAGUE: "There is no such entrant or version here, or it is no longer kept.",
    MATCH_NOT_FOUND: "There is no such game here.",
    NAME_TAKEN: "This name is taken.",
    SUBMISSIONS_CLOSED: "Submissions are closed.",
    DISQUALIFIED: "The organizer has disqualified this entry.",
    LINK_VOID: "This link does not work. Ask the organizer for a new one.",
    SIGN_IN_FAILED: "The sign-in was not completed. Try again.",
    WRONG_CODE: "This is not the league's code.",
  },
  /** @type {Words} */
  reasonsWithDetail: {
    INVALID_ENTRY: "This can't be taken:",
    DAILY_LIMIT: "That is too many for today:",
    SIGN_IN_REFUSED: "This account can't sign in here:",
    NOT_READY: "Not now:",
  },
};
