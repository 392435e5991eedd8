// Generated from proto/azul/v1 by `make generate`: do not edit.
// docs/reference/api.md explains each field.
// A reply holds every field but those of a `oneof`, `optional` ones and messages that are not set.
declare namespace Azul {
  /** A request may leave out any field, at any depth. */
  type Sparse<T> = T extends (infer Item)[] ? Sparse<Item>[] : { [K in keyof T]?: Sparse<T[K]> };

  type Color =
    | "COLOR_UNSPECIFIED"
    | "COLOR_BLUE"
    | "COLOR_YELLOW"
    | "COLOR_RED"
    | "COLOR_BLACK"
    | "COLOR_WHITE";
  type Phase =
    | "PHASE_UNSPECIFIED"
    | "PHASE_DEAL"
    | "PHASE_DRAFT"
    | "PHASE_TILING"
    | "PHASE_OVER"
    | "PHASE_SPLIT";
  type Special =
    | "SPECIAL_UNSPECIFIED"
    | "SPECIAL_EXTRA"
    | "SPECIAL_PULL"
    | "SPECIAL_KEEP"
    | "SPECIAL_SPLIT"
    | "SPECIAL_SHIELD";
  interface Move {
    take?: Take;
    place?: Place;
    send?: Send;
  }
  interface Take {
    factory?: number;
    center?: boolean;
    color: Color;
    line?: number;
    floor?: boolean;
  }
  interface Place {
    line: number;
    column: number;
  }
  interface Send {
    color: Color;
    factory: number;
  }
  interface GameState {
    round: number;
    phase: Phase;
    toMove: number;
    factories: Factory[];
    center: Color[];
    markerInCenter: boolean;
    boards: Board[];
    bag: TileCounts;
    lid: TileCounts;
    position: string;
  }
  interface Factory {
    tiles: Color[];
    special?: Special;
    pullColor?: Color;
    extraTile?: Color;
  }
  interface TileCounts {
    blue: number;
    yellow: number;
    red: number;
    black: number;
    white: number;
  }
  interface Board {
    score: number;
    lines: PatternLine[];
    wall: WallRow[];
    floor: Color[];
    hasMarker: boolean;
    floorSpaces: number;
    floorCost: number;
    shield?: Shield;
  }
  interface Shield {
    tile: Color;
    marker: boolean;
  }
  interface PatternLine {
    color: Color;
    count: number;
  }
  interface WallRow {
    spaces: Color[];
  }
  interface Layout {
    wall: WallRow[];
    floorCosts: number[];
    multipliers: Multiplier[];
    bonuses?: Bonuses;
    choosesColumns: boolean;
  }
  interface Multiplier {
    row: number;
    column: number;
    factor: number;
  }
  interface Bonuses {
    row: number;
    column: number;
    color: number;
  }
  type Verdict =
    | "VERDICT_UNSPECIFIED"
    | "VERDICT_BEST"
    | "VERDICT_GOOD"
    | "VERDICT_INACCURATE"
    | "VERDICT_MISTAKE"
    | "VERDICT_DECISIVE";
  interface ListBotsRequest {
  }
  interface ListBotsResponse {
    bots: BotInfo[];
    maxAnalysisSeconds: number;
  }
  interface BotInfo {
    name: string;
    description: string;
    options: BotOption[];
    analyzes: boolean;
  }
  interface BotOption {
    name: string;
    type: string;
    defaultValue: string;
  }
  interface AnalyzeRequest {
    position: string;
    seconds: number;
    nodes: number;
    count: number;
    bot: string;
    matchId: string;
    token: string;
  }
  interface AnalyzeResponse {
    candidates: Candidate[];
  }
  interface Candidate {
    move: Move;
    notation: string;
    value: number;
    line: Move[];
    exact: boolean;
    winChance?: number;
  }
  interface ReviewMoveRequest {
    position: string;
    move?: Move;
    notation: string;
    seconds: number;
    nodes: number;
    bot: string;
  }
  interface ReviewMoveResponse {
    review: Review;
  }
  interface Review {
    candidates: Candidate[];
    played?: number;
    loss?: number;
    verdict: Verdict;
  }
  interface Effect {
    color: Color;
    taken: number;
    toLine: number;
    toFloor: number;
    discarded: number;
    toCenter: Color[];
    takesMarker: boolean;
    fillsLine: boolean;
    floorCost: number;
    wallPoints: number;
    scoring: ScoringStep[];
    special?: SpecialEffect;
  }
  interface SpecialEffect {
    leftOnFactory: Color[];
    takesShield: boolean;
    toShield: number;
    markerToShield: boolean;
    toNeighbor: number;
  }
  interface ScoringStep {
    wallTiled?: WallTiled;
    lineDropped?: LineDropped;
    lineReturned?: LineReturned;
    floorScored?: FloorScored;
    roundEnded?: RoundEnded;
    bonusScored?: BonusScored;
  }
  interface WallTiled {
    seat: number;
    line: number;
    column: number;
    color: Color;
    across: number;
    down: number;
    points: number;
    discarded: number;
    score: number;
  }
  interface LineDropped {
    seat: number;
    line: number;
    color: Color;
    toFloor: number;
    discarded: number;
    toShield?: number;
  }
  interface LineReturned {
    seat: number;
    line: number;
    color: Color;
    tiles: number;
  }
  interface FloorScored {
    seat: number;
    spaces: number;
    cost: number;
    score: number;
  }
  interface RoundEnded {
    round: number;
    scores: number[];
  }
  interface BonusScored {
    seat: number;
    row?: number;
    column?: number;
    color?: Color;
    points: number;
    score: number;
  }
  type ErrorReason =
    | "ERROR_REASON_UNSPECIFIED"
    | "ERROR_REASON_MALFORMED_MOVE"
    | "ERROR_REASON_TAKE_EXPECTED"
    | "ERROR_REASON_PLACEMENT_EXPECTED"
    | "ERROR_REASON_NO_SUCH_FACTORY"
    | "ERROR_REASON_SOURCE_EMPTY"
    | "ERROR_REASON_COLOR_NOT_IN_SOURCE"
    | "ERROR_REASON_LINE_FULL"
    | "ERROR_REASON_LINE_HOLDS_OTHER_COLOR"
    | "ERROR_REASON_WALL_ROW_HAS_COLOR"
    | "ERROR_REASON_FLOOR_NOT_ALLOWED"
    | "ERROR_REASON_WRONG_LINE"
    | "ERROR_REASON_WALL_SPACE_TAKEN"
    | "ERROR_REASON_WALL_COLUMN_HAS_COLOR"
    | "ERROR_REASON_MATCH_NOT_FOUND"
    | "ERROR_REASON_MATCH_NOT_STARTED"
    | "ERROR_REASON_MATCH_OVER"
    | "ERROR_REASON_MATCH_FULL"
    | "ERROR_REASON_SEAT_TAKEN"
    | "ERROR_REASON_SEAT_FORFEITED"
    | "ERROR_REASON_NOT_YOUR_TURN"
    | "ERROR_REASON_WRONG_TURN"
    | "ERROR_REASON_TIME_EXPIRED"
    | "ERROR_REASON_REQUEST_ID_REUSED"
    | "ERROR_REASON_EVENT_OUT_OF_RANGE"
    | "ERROR_REASON_INVALID_FIELD"
    | "ERROR_REASON_INVALID_POSITION"
    | "ERROR_REASON_INVALID_RECORD"
    | "ERROR_REASON_INVALID_DEAL"
    | "ERROR_REASON_UNKNOWN_BOT"
    | "ERROR_REASON_INVALID_BOT_OPTION"
    | "ERROR_REASON_API_KEY_REQUIRED"
    | "ERROR_REASON_WRONG_TOKEN"
    | "ERROR_REASON_INVITATION_REQUIRED"
    | "ERROR_REASON_RATE_LIMITED"
    | "ERROR_REASON_TOO_MANY_MATCHES"
    | "ERROR_REASON_TOO_MANY_STREAMS"
    | "ERROR_REASON_STORAGE_FAILED"
    | "ERROR_REASON_ANALYSIS_DISABLED"
    | "ERROR_REASON_ANALYSIS_BUSY"
    | "ERROR_REASON_ANALYSIS_FAILED"
    | "ERROR_REASON_TEST_MODE_OFF"
    | "ERROR_REASON_INJECTED_FAULT"
    | "ERROR_REASON_SHUTTING_DOWN"
    | "ERROR_REASON_INTERNAL_ERROR"
    | "ERROR_REASON_DATABASE_UNAVAILABLE"
    | "ERROR_REASON_ADMIN_KEY_REQUIRED"
    | "ERROR_REASON_INVALID_CURSOR"
    | "ERROR_REASON_MATCH_PAUSED"
    | "ERROR_REASON_MATCH_STARTED"
    | "ERROR_REASON_MATCH_NOT_OVER"
    | "ERROR_REASON_TOO_FEW_MOVES"
    | "ERROR_REASON_TOO_MANY_CHANGES"
    | "ERROR_REASON_GAME_OVER"
    | "ERROR_REASON_AWAITING_DEAL"
    | "ERROR_REASON_NOT_ALLOWED"
    | "ERROR_REASON_SEND_EXPECTED"
    | "ERROR_REASON_WRONG_COLOR"
    | "ERROR_REASON_NOT_A_NEIGHBOR"
    | "ERROR_REASON_WALL_SPACE_HAS_OTHER_COLOR"
    | "ERROR_REASON_UNSUPPORTED_RULES";
  type Preset =
    | "PRESET_UNSPECIFIED"
    | "PRESET_OFFICIAL"
    | "PRESET_HOUSE";
  type DiscardRule =
    | "DISCARD_RULE_UNSPECIFIED"
    | "DISCARD_RULE_LID"
    | "DISCARD_RULE_BAG";
  type UnfinishedRule =
    | "UNFINISHED_RULE_UNSPECIFIED"
    | "UNFINISHED_RULE_KEEP"
    | "UNFINISHED_RULE_RETURN";
  type FloorRule =
    | "FLOOR_RULE_UNSPECIFIED"
    | "FLOOR_RULE_FREE"
    | "FLOOR_RULE_FORCED";
  type WallRule =
    | "WALL_RULE_UNSPECIFIED"
    | "WALL_RULE_COLORED"
    | "WALL_RULE_GRAY"
    | "WALL_RULE_MOSAIC1"
    | "WALL_RULE_MOSAIC2"
    | "WALL_RULE_OTHER";
  type FactoryRule =
    | "FACTORY_RULE_UNSPECIFIED"
    | "FACTORY_RULE_PLAIN"
    | "FACTORY_RULE_SPECIAL";
  interface Rules {
    preset: Preset;
    discards: DiscardRule;
    unfinished: UnfinishedRule;
    floor: FloorRule;
    wall: WallRule;
    maxRounds: number;
    factories: FactoryRule;
    floorCosts: number[];
    bonuses?: Bonuses;
    text: string;
  }
  type OfferKind =
    | "OFFER_KIND_UNSPECIFIED"
    | "OFFER_KIND_DRAW"
    | "OFFER_KIND_ABORT"
    | "OFFER_KIND_TAKE_BACK"
    | "OFFER_KIND_REMATCH";
  type OfferAction =
    | "OFFER_ACTION_UNSPECIFIED"
    | "OFFER_ACTION_MAKE"
    | "OFFER_ACTION_DECLINE"
    | "OFFER_ACTION_WITHDRAW";
  type MatchStatus =
    | "MATCH_STATUS_UNSPECIFIED"
    | "MATCH_STATUS_WAITING"
    | "MATCH_STATUS_RUNNING"
    | "MATCH_STATUS_OVER";
  type Origin =
    | "ORIGIN_UNSPECIFIED"
    | "ORIGIN_NEW_GAME"
    | "ORIGIN_POSITION"
    | "ORIGIN_RECORD";
  type TimeoutPolicy =
    | "TIMEOUT_POLICY_UNSPECIFIED"
    | "TIMEOUT_POLICY_FORFEIT"
    | "TIMEOUT_POLICY_FALLBACK";
  type Ending =
    | "ENDING_UNSPECIFIED"
    | "ENDING_ROW_COMPLETED"
    | "ENDING_NO_TILES"
    | "ENDING_ROUND_LIMIT"
    | "ENDING_FORFEIT"
    | "ENDING_ABORTED"
    | "ENDING_EXPIRED"
    | "ENDING_DRAW"
    | "ENDING_DECIDED";
  type ForfeitReason =
    | "FORFEIT_REASON_UNSPECIFIED"
    | "FORFEIT_REASON_RESIGNED"
    | "FORFEIT_REASON_TIMEOUT"
    | "FORFEIT_REASON_ILLEGAL_MOVE"
    | "FORFEIT_REASON_CRASHED"
    | "FORFEIT_REASON_BAD_REPLY"
    | "FORFEIT_REASON_FAILED_TO_START";
  interface Match {
    id: string;
    status: MatchStatus;
    rules: Rules;
    clock?: Clock;
    seats: Seat[];
    turn: number;
    state: GameState;
    legalMoves: Move[];
    secondsLeft?: number;
    lastEvent: number;
    result?: Result;
    secretHash: string;
    secret: string;
    seedChosen: boolean;
    dealsScripted: boolean;
    origin: Origin;
    firstPlayer: number;
    private: boolean;
    createTime?: string;
    layout: Layout;
    labels: Record<string, string>;
    toMove?: number;
    deadline?: string;
    paused: boolean;
    movesTakenBack: number;
    moves: number;
    expireSeconds?: number;
    deals: string[];
    rematchId: string;
    rematchOf: string;
    legalNotations: string[];
    policy?: Policy;
    warnings: number;
    offers: OpenOffer[];
    rematchDeclined: boolean;
    endTime?: string;
    heldSeconds: number;
  }
  interface Policy {
    rematch?: boolean;
    offers?: boolean;
    hints: boolean;
    firstMoveSeconds: number;
  }
  interface OpenOffer {
    kind: OfferKind;
    seats: number[];
    lapseTime?: string;
  }
  interface Seat {
    name: string;
    bot: string;
    reserveSeconds?: number;
    forfeited: boolean;
    playerId: string;
    formerPlayers: FormerPlayer[];
    connected: boolean;
    warnings: number;
  }
  interface FormerPlayer {
    playerId: string;
    lastEvent: number;
  }
  interface Clock {
    moveSeconds: number;
    reserveSeconds: number;
    incrementSeconds: number;
    startupSeconds: number;
    onTimeout: TimeoutPolicy;
  }
  interface Result {
    ending: Ending;
    scores: number[];
    winners: number[];
    ranks: number[];
    forfeits: Forfeit[];
    detail: string;
  }
  interface Forfeit {
    seat: number;
    reason: ForfeitReason;
    detail: string;
  }
  type Chooser =
    | "CHOOSER_UNSPECIFIED"
    | "CHOOSER_PLAYER"
    | "CHOOSER_REFEREE"
    | "CHOOSER_RECORD";
  interface Event {
    number: number;
    time?: string;
    joined?: Joined;
    started?: Started;
    dealt?: Dealt;
    moved?: Moved;
    forfeited?: Forfeit;
    ended?: Ended;
    takenBack?: TakenBack;
    reassigned?: Reassigned;
    left?: Left;
    paused?: Paused;
    resumed?: Resumed;
    rematched?: Rematched;
    erased?: Erased;
    warned?: Warned;
    offered?: Offered;
    timeAdded?: TimeAdded;
    revoked?: Revoked;
    text: string;
  }
  interface Frame {
    event: Event;
    state: GameState;
  }
  interface Joined {
    seat: number;
    name: string;
    bot: string;
  }
  interface Started {
  }
  interface Dealt {
    round: number;
    factories: Factory[];
    bagRefilled: boolean;
    given: boolean;
  }
  interface Moved {
    seat: number;
    turn: number;
    move: Move;
    notation: string;
    effect: Effect;
    chooser: Chooser;
    seconds: number;
  }
  interface Ended {
    result: Result;
    secret: string;
  }
  interface TakenBack {
    moves: number;
    firstEvent: number;
    turn: number;
    position: string;
  }
  interface Reassigned {
    seat: number;
    name: string;
    bot: string;
  }
  interface Left {
    seat: number;
  }
  interface Paused {
    seconds: number;
  }
  interface Resumed {
  }
  interface Rematched {
    matchId: string;
  }
  interface Erased {
    seat: number;
    events: number[];
  }
  interface Warned {
    seat: number;
    reason: ForfeitReason;
    detail: string;
  }
  interface Offered {
    seat: number;
    action: OfferAction;
    offer?: OpenOffer;
  }
  interface TimeAdded {
    seat: number;
    seconds: number;
  }
  interface Revoked {
    seat: number;
  }
  interface FeedEntry {
    cursor: string;
    matchId: string;
    event?: Event;
    deleted: boolean;
    toMove?: number;
    playerId: string;
    turn: number;
    deadline?: string;
    labels: Record<string, string>;
    playerIds: string[];
  }
  interface WatchFeedRequest {
    after: string;
    fromNow: boolean;
    labels: Record<string, string>;
    kinds: string[];
  }
  interface WatchFeedResponse {
    entry?: FeedEntry;
    cursor: string;
  }
  interface PollFeedRequest {
    after: string;
    waitSeconds?: number;
    fromNow: boolean;
    labels: Record<string, string>;
    kinds: string[];
  }
  interface PollFeedResponse {
    entries: FeedEntry[];
    cursor: string;
  }
  interface LeagueTerms {
    seats: number;
    rules: string;
    clock?: Clock;
    warnings: number;
    startupSeconds: number;
    memoryMb: number;
    processes: number;
  }
  interface Grading {
    name: string;
    startTime?: string;
    games: number;
    played: number;
    bosses: string[];
    terms?: LeagueTerms;
    corrects: string;
    replacedBy: string;
    changed: string[];
  }
  interface ListGradingsRequest {
  }
  interface ListGradingsResponse {
    gradings: Grading[];
  }
  interface CancelGradingRequest {
  }
  interface CancelGradingResponse {
  }
  interface RerunGameRequest {
    matchId: string;
    requestId: string;
  }
  interface RerunGameResponse {
  }
  interface VoidGameRequest {
    matchId: string;
    reason: string;
  }
  interface VoidGameResponse {
    grading: string;
  }
  interface GetSourcesRequest {
    offset: string;
    archiveId: string;
  }
  interface GetSourcesResponse {
    data: string;
    size: string;
    archiveId: string;
  }
  interface Assistant {
    name: string;
    token: string;
  }
  interface SetAssistantRequest {
    name: string;
    renew: boolean;
    remove: boolean;
  }
  interface SetAssistantResponse {
    assistant?: Assistant;
  }
  interface ReplaceOrganizerTokenRequest {
  }
  interface ReplaceOrganizerTokenResponse {
    token: string;
  }
  interface ListActionsRequest {
    pageSize: number;
    pageToken: string;
  }
  interface ListActionsResponse {
    actions: StaffAction[];
    nextPageToken: string;
  }
  interface StaffAction {
    time?: string;
    assistant: string;
    action: string;
    entrant: string;
    detail: string;
  }
  interface Announcement {
    id: number;
    time?: string;
    text: string;
  }
  interface AnnounceRequest {
    text: string;
    remove: number;
  }
  interface AnnounceResponse {
  }
  interface ExtendRequest {
    entrant: string;
    until?: string;
  }
  interface ExtendResponse {
    entrant: string;
  }
  interface SetBossRequest {
    name: string;
    entrant: string;
    version: number;
    remove: boolean;
  }
  interface SetBossResponse {
  }
  interface GetLinksRequest {
  }
  interface GetLinksResponse {
    csv: string;
  }
  interface RenameMemberRequest {
    memberId: string;
    name: string;
  }
  interface RenameMemberResponse {
  }
  interface RemoveMemberRequest {
    memberId: string;
  }
  interface RemoveMemberResponse {
  }
  interface ForgetMemberRequest {
    person: string;
    preview: boolean;
  }
  interface ForgetMemberResponse {
    memberId: string;
    name: string;
    email: string;
    entrants: string[];
  }
  interface TakeBackRequest {
    matchId: string;
    creatorToken: string;
    moves: number;
    requestId: string;
    turn?: number;
  }
  interface TakeBackResponse {
    event?: Event;
  }
  interface ReassignSeatRequest {
    matchId: string;
    creatorToken: string;
    seat: number;
    token?: string;
    bot?: string;
    open?: boolean;
    name: string;
    playerId?: string;
    requestId: string;
  }
  interface ReassignSeatResponse {
    event?: Event;
    invitation: string;
  }
  interface LeaveMatchRequest {
    matchId: string;
    token: string;
  }
  interface LeaveMatchResponse {
  }
  interface PauseMatchRequest {
    matchId: string;
    creatorToken: string;
    requestId: string;
  }
  interface PauseMatchResponse {
  }
  interface ResumeMatchRequest {
    matchId: string;
    creatorToken: string;
    requestId: string;
  }
  interface ResumeMatchResponse {
  }
  interface RematchRequest {
    matchId: string;
    token: string;
    requestId: string;
  }
  interface RematchResponse {
    match: Match;
    seat: number;
  }
  interface ErasePlayerRequest {
    matchId: string;
    creatorToken: string;
    playerId?: string;
    seat?: number;
  }
  interface ErasePlayerResponse {
    matches: number;
  }
  interface OfferRequest {
    matchId: string;
    token: string;
    kind: OfferKind;
    action: OfferAction;
    requestId: string;
  }
  interface OfferResponse {
    match?: Match;
  }
  interface AddTimeRequest {
    matchId: string;
    creatorToken: string;
    seat: number;
    seconds: number;
    requestId: string;
  }
  interface AddTimeResponse {
    event?: Event;
  }
  interface EndMatchRequest {
    matchId: string;
    creatorToken: string;
    winners: number[];
    reason: string;
  }
  interface EndMatchResponse {
    result?: Result;
  }
  interface RevokePlayerRequest {
    playerId: string;
    requestId: string;
  }
  interface RevokePlayerResponse {
    matches: number;
  }
  interface CreateWatchTokenRequest {
    matchId: string;
    creatorToken: string;
    lagMoves: number;
  }
  interface CreateWatchTokenResponse {
    token: string;
  }
  interface PlayRequest {
    attach?: Attach;
    ready?: Ready;
    answer?: Answer;
  }
  interface PlayResponse {
    start?: Start;
    turn?: Turn;
    refused?: Refused;
    over?: Over;
  }
  interface Attach {
    matchId: string;
    token: string;
  }
  interface Ready {
    understands: string[];
  }
  interface Answer {
    turn: number;
    move?: Move;
    value?: number;
    note: string;
    notation: string;
  }
  interface Start {
    matchId: string;
    seat: number;
    players: string[];
    rules?: Rules;
    rngSeed: string;
    layout?: Layout;
  }
  interface Turn {
    number: number;
    seat: number;
    state?: GameState;
    legalMoves: Move[];
    seconds?: number;
    matchId?: string;
  }
  interface Refused {
    turn: number;
    reason: string;
    message: string;
  }
  interface Over {
    result?: Result;
  }
  interface PlayManyRequest {
    requests: SeatRequest[];
  }
  interface PlayManyResponse {
    responses: SeatResponse[];
  }
  interface SeatRequest {
    attach?: Attach;
    answer?: Answer;
    tag: number;
  }
  interface SeatResponse {
    start?: Start;
    turn?: Turn;
    refused?: Refused;
    over?: Over;
    failed?: Failed;
    tag: number;
  }
  interface Failed {
    reason: string;
    message: string;
    code: number;
  }
  interface CreateMatchRequest {
    players: number;
    rules?: Rules;
    clock?: Clock;
    seats: SeatPlan[];
    seed?: string;
    firstPlayer?: number;
    drawFirstPlayer?: boolean;
    position?: string;
    record?: string;
    private: boolean;
    requestId: string;
    creatorToken: string;
    labels: Record<string, string>;
    expireSeconds?: number;
    deals: string[];
    warnings: number;
    policy?: Policy;
  }
  interface SeatPlan {
    bot: string;
    name: string;
    playerId: string;
    token: string;
  }
  interface CreateMatchResponse {
    match: Match;
    creatorToken: string;
    invitations: string[];
  }
  interface GetMatchRequest {
    matchId: string;
    token: string;
    waitSeconds: number;
  }
  interface GetMatchResponse {
    match: Match;
  }
  interface ListMatchesRequest {
    pageSize: number;
    pageToken: string;
    status: MatchStatus;
    labels: Record<string, string>;
    playerId: string;
    toMove: boolean;
    includePrivate: boolean;
    creatorToken: string;
  }
  interface ListMatchesResponse {
    matches: Match[];
    nextPageToken: string;
  }
  interface JoinMatchRequest {
    matchId: string;
    name: string;
    seat?: number;
    invitation: string;
    requestId: string;
    token: string;
    playerId: string;
    creatorToken: string;
  }
  interface JoinMatchResponse {
    seat: number;
    token: string;
  }
  interface SubmitMoveRequest {
    matchId: string;
    token: string;
    turn: number;
    move?: Move;
    requestId: string;
    notation: string;
    waitSeconds?: number;
    withText: boolean;
  }
  interface SubmitMoveResponse {
    event?: Event;
    match?: Match;
    events: Event[];
  }
  interface PreviewMoveRequest {
    matchId: string;
    token: string;
    move?: Move;
    notation: string;
  }
  interface PreviewMoveResponse {
    effect: Effect;
    turn: number;
    tilingPoints: number;
  }
  interface ResignRequest {
    matchId: string;
    token: string;
  }
  interface ResignResponse {
  }
  interface AbortMatchRequest {
    matchId: string;
    creatorToken: string;
    reason: string;
  }
  interface AbortMatchResponse {
  }
  interface DeleteMatchRequest {
    matchId: string;
    creatorToken: string;
  }
  interface DeleteMatchResponse {
  }
  interface WatchMatchRequest {
    matchId: string;
    token: string;
    after: number;
    withState: boolean;
    untilRematch: boolean;
    withText: boolean;
  }
  interface WatchMatchResponse {
    event?: Event;
    state?: GameState;
  }
  interface PollEventsRequest {
    matchId: string;
    token: string;
    after: number;
    withState: boolean;
    waitSeconds?: number;
    untilRematch: boolean;
    withText: boolean;
  }
  interface PollEventsResponse {
    frames: Frame[];
    over: boolean;
  }
  interface GetRecordRequest {
    matchId: string;
    token: string;
    turn?: number;
  }
  interface GetRecordResponse {
    record: string;
  }
  interface ReplayRequest {
    matchId?: string;
    record?: string;
    token: string;
    withText: boolean;
  }
  interface ReplayResponse {
    match: Match;
    start: GameState;
    frames: Frame[];
  }
  type RosterRole =
    | "ROSTER_ROLE_UNSPECIFIED"
    | "ROSTER_ROLE_NAME"
    | "ROSTER_ROLE_EMAIL"
    | "ROSTER_ROLE_ID"
    | "ROSTER_ROLE_TEAM";
  type SkipReason =
    | "SKIP_REASON_UNSPECIFIED"
    | "SKIP_REASON_TITLE"
    | "SKIP_REASON_REPEAT"
    | "SKIP_REASON_NO_PERSON"
    | "SKIP_REASON_CHOSEN";
  type RosterDoubtKind =
    | "ROSTER_DOUBT_KIND_UNSPECIFIED"
    | "ROSTER_DOUBT_KIND_NO_HEADING"
    | "ROSTER_DOUBT_KIND_NO_NAMES"
    | "ROSTER_DOUBT_KIND_TWIN_COLUMNS"
    | "ROSTER_DOUBT_KIND_LARGE_TEAM"
    | "ROSTER_DOUBT_KIND_NO_TEAM"
    | "ROSTER_DOUBT_KIND_NAMELESS"
    | "ROSTER_DOUBT_KIND_EXTRA_CELLS"
    | "ROSTER_DOUBT_KIND_NO_EMAIL"
    | "ROSTER_DOUBT_KIND_ROUNDED_ID"
    | "ROSTER_DOUBT_KIND_SAME_PERSON"
    | "ROSTER_DOUBT_KIND_REMARK";
  interface RosterChoices {
    nameColumns: string[];
    emailColumn?: string;
    idColumn?: string;
    teamColumn?: string;
    largestTeam: number;
    encoding: string;
    headingRow?: number;
    skipRows: number[];
  }
  interface RosterReading {
    encoding: string;
    headingRow: number;
    columns: RosterColumn[];
    people: RosterPerson[];
    teams: number;
    skipped: SkippedRow[];
    doubts: RosterDoubt[];
  }
  interface RosterColumn {
    heading: string;
    role: RosterRole;
    example: string;
  }
  interface RosterPerson {
    row: number;
    name: string;
    email: string;
    studentId: string;
    team: string;
  }
  interface SkippedRow {
    row: number;
    text: string;
    reason: SkipReason;
  }
  interface RosterDoubt {
    kind: RosterDoubtKind;
    row: number;
    text: string;
    number: number;
    message: string;
  }
  interface StartSignInRequest {
    secret: string;
  }
  interface StartSignInResponse {
    url: string;
    state: string;
  }
  interface FinishSignInRequest {
    secret: string;
    code: string;
  }
  interface FinishSignInResponse {
    token: string;
  }
  type LeagueReason =
    | "LEAGUE_REASON_UNSPECIFIED"
    | "LEAGUE_REASON_NOT_IN_LEAGUE"
    | "LEAGUE_REASON_NAME_TAKEN"
    | "LEAGUE_REASON_INVALID_ENTRY"
    | "LEAGUE_REASON_DAILY_LIMIT"
    | "LEAGUE_REASON_SUBMISSIONS_CLOSED"
    | "LEAGUE_REASON_DISQUALIFIED"
    | "LEAGUE_REASON_NOT_READY";
  type VersionStatus =
    | "VERSION_STATUS_UNSPECIFIED"
    | "VERSION_STATUS_WAITING"
    | "VERSION_STATUS_BUILDING"
    | "VERSION_STATUS_CHECKING"
    | "VERSION_STATUS_ACCEPTED"
    | "VERSION_STATUS_REFUSED"
    | "VERSION_STATUS_SUSPENDED";
  type GameKind =
    | "GAME_KIND_UNSPECIFIED"
    | "GAME_KIND_RATED"
    | "GAME_KIND_UNRATED"
    | "GAME_KIND_GRADED"
    | "GAME_KIND_FINAL"
    | "GAME_KIND_RERUN";
  type GameResult =
    | "GAME_RESULT_UNSPECIFIED"
    | "GAME_RESULT_WIN"
    | "GAME_RESULT_DRAW"
    | "GAME_RESULT_LOSS"
    | "GAME_RESULT_FORFEIT";
  interface GetLeagueRequest {
  }
  interface GetLeagueResponse {
    name: string;
    seats: number;
    rules: Rules;
    clock: Clock;
    deadline?: string;
    closed: boolean;
    paused: boolean;
    publicLeaderboard: boolean;
    signUp: boolean;
    packages: string[];
    archiveMb: number;
    submissionsADay: number;
    grpcPort: number;
    organizer: boolean;
    entrant: string;
    startupSeconds: number;
    memoryMb: number;
    terms?: LeagueTerms;
    buildSeconds: number;
    unpackedMb: number;
    packageIndex: string;
    version: string;
    wheels: string[];
    openid: boolean;
    aliases: boolean;
    analyzedMovesADay: number;
    assistant: boolean;
    member: string;
    extension?: string;
    announcements: Announcement[];
    termsChangeTime?: string;
  }
  interface SignUpRequest {
    code: string;
    name: string;
    token: string;
  }
  interface SignUpResponse {
    name: string;
    token: string;
  }
  interface GetLeaderboardRequest {
    offset: number;
    pageSize: number;
    search: string;
  }
  interface GetLeaderboardResponse {
    rows: LeaderboardRow[];
    total: number;
    games: number;
  }
  interface LeaderboardRow {
    rank: number;
    name: string;
    version: number;
    rating: number;
    margin: number;
    games: number;
    boss: boolean;
    provisional: boolean;
    disqualified: boolean;
  }
  interface GetEntrantRequest {
    entrant: string;
  }
  interface GetEntrantResponse {
    name: string;
    row?: LeaderboardRow;
    versions: Version[];
    history: RatingPoint[];
    rivals: RivalRecord[];
    boss: boolean;
    disqualified: boolean;
    desk?: EntrantDesk;
  }
  interface EntrantDesk {
    members: string[];
    submissionsLeft: number;
    gamesWaiting: number;
    disqualifiedFor: string;
    alias: string;
    extension?: string;
    analyzedMovesLeft: number;
  }
  interface Version {
    number: number;
    status: VersionStatus;
    active: boolean;
    submitTime?: string;
    rating: number;
    margin: number;
    games: number;
    comparedWith: number;
    chanceBetter: number;
    hash: string;
    byOrganizer: boolean;
  }
  interface RatingPoint {
    version: number;
    games: number;
    time?: string;
    rating: number;
    margin: number;
  }
  interface RivalRecord {
    rival: string;
    wins: number;
    draws: number;
    losses: number;
  }
  interface ListGamesRequest {
    entrant: string;
    rival: string;
    result: GameResult;
    version: number;
    pageSize: number;
    pageToken: string;
    kind: GameKind;
  }
  interface ListGamesResponse {
    games: LeagueGame[];
    nextPageToken: string;
  }
  interface LeagueGame {
    matchId: string;
    kind: GameKind;
    time?: string;
    seats: LeagueSeat[];
    voidedFor: string;
    voidTime?: string;
  }
  interface LeagueSeat {
    name: string;
    version: number;
    score: number;
    rank: number;
    result: GameResult;
  }
  interface GetGameRequest {
    matchId: string;
    recordOnly: boolean;
  }
  interface GetGameResponse {
    game: LeagueGame;
    replay: ReplayResponse;
    record: string;
    terms?: LeagueTerms;
    reruns: LeagueGame[];
    rerunsWaiting: number;
  }
  interface GetFinalRequest {
    number: number;
  }
  interface GetFinalResponse {
    games: number;
    played: number;
    secretHash: string;
    rows: LeaderboardRow[];
    number: number;
    latest: number;
    startTime?: string;
    endTime?: string;
    terms?: LeagueTerms;
    outdated: boolean;
  }
  interface SubmitRequest {
    data: string;
    filename: string;
    offset: number;
    size: string;
    requestId: string;
    entrant: string;
  }
  interface SubmitResponse {
    version?: Version;
    unchanged: boolean;
  }
  interface GetVersionRequest {
    entrant: string;
    version: number;
  }
  interface GetVersionResponse {
    version: Version;
    waitingBehind: number;
    positionsDone: number;
    positions: number;
    failures: BotFailure[];
  }
  interface BotFailure {
    during: string;
    problem: string;
    advice: string;
    output: string;
    command: string;
  }
  interface ActivateVersionRequest {
    entrant: string;
    version: number;
  }
  interface ActivateVersionResponse {
  }
  interface RequestGamesRequest {
    rival: string;
    rivalVersion: number;
    games: number;
    requestId: string;
  }
  interface RequestGamesResponse {
    games: number;
  }
  interface GetGameLogRequest {
    matchId: string;
  }
  interface GetGameLogResponse {
    logs: SeatLog[];
  }
  interface SeatLog {
    seat: number;
    moves: MoveLog[];
    forfeit?: BotFailure;
    warnings: BotFailure[];
  }
  interface MoveLog {
    turn: number;
    stderr: string;
    note: string;
    value?: number;
  }
  interface ReviewGameMoveRequest {
    matchId: string;
    position: string;
    move?: Move;
  }
  interface ReviewGameMoveResponse {
    review?: Review;
  }
  interface GetSourceRequest {
    entrant: string;
    version: number;
    offset: number;
  }
  interface GetSourceResponse {
    data: string;
    size: number;
  }
  interface GetOverviewRequest {
  }
  interface GetOverviewResponse {
    entries: EntryOverview[];
    bosses: string[];
    suspicions: Suspicion[];
    working: number;
    unchecked: number;
    fault: string;
    assistants: Assistant[];
    addedBosses: string[];
  }
  interface EntryOverview {
    name: string;
    members: Member[];
    activeVersion: number;
    latest?: Version;
    disqualified: boolean;
    alias: string;
    extension?: string;
  }
  interface Member {
    id: string;
    name: string;
    email: string;
    entrant: string;
    token: string;
    revoked: boolean;
    studentId: string;
  }
  interface Suspicion {
    entrant: string;
    version: number;
    weightsFile: string;
    resembles: string;
    agreement: number;
    usualAgreement: number;
    resemblesVersion: number;
    identicalFiles: string[];
  }
  interface InviteRequest {
    roster: string;
    choices?: RosterChoices;
    preview: boolean;
  }
  interface InviteResponse {
    members: Member[];
    reading?: RosterReading;
  }
  interface ReplaceTokenRequest {
    memberId: string;
    revoke: boolean;
  }
  interface ReplaceTokenResponse {
    member?: Member;
  }
  interface UpdateLeagueRequest {
    paused?: boolean;
    closed?: boolean;
  }
  interface UpdateLeagueResponse {
  }
  interface DisqualifyRequest {
    entrant: string;
    reason: string;
    undo: boolean;
  }
  interface DisqualifyResponse {
  }
  interface StartFinalRequest {
    best: number;
    games: number;
    again: boolean;
    requestId: string;
  }
  interface StartFinalResponse {
  }
  interface StartGradingRequest {
    bosses: string[];
    games: number;
    requestId: string;
    name: string;
    corrects: string;
    entrants: string[];
    unlessPaused: boolean;
  }
  interface StartGradingResponse {
    name: string;
  }
  interface GetGradesRequest {
    name: string;
  }
  interface GetGradesResponse {
    games: number;
    played: number;
    csv: string;
    grading?: Grading;
  }
  interface GetPuzzleRequest {
    number: number;
    moves: string[];
  }
  interface GetPuzzleResponse {
    number: number;
    position: string;
    difficulty: number;
    line: string[];
    solved: boolean;
    failed: boolean;
    solutions: string[];
  }
  type RenderFormat =
    | "RENDER_FORMAT_UNSPECIFIED"
    | "RENDER_FORMAT_TEXT"
    | "RENDER_FORMAT_SVG";
  interface EvaluateRequest {
    position: string;
    move?: Move;
    notation: string;
  }
  interface EvaluateResponse {
    state: GameState;
    legalMoves: Move[];
    effect?: Effect;
    nextState?: GameState;
    layout: Layout;
  }
  interface RenderRequest {
    position: string;
    format: RenderFormat;
    move?: Move;
    notation: string;
    players: string[];
  }
  interface RenderResponse {
    text: string;
  }
  interface ReadRecordsRequest {
    data: string;
  }
  interface ReadRecordsResponse {
    text: string;
    games: RecordedGame[];
    problem: string;
    problemLine: number;
  }
  interface RecordedGame {
    record: string;
    players: string[];
    scores: number[];
  }
  interface GetInfoRequest {
  }
  interface GetInfoResponse {
    version: string;
  }
  interface CheckTestModeRequest {
  }
  interface CheckTestModeResponse {
  }
  interface ScriptDealsRequest {
    matchId: string;
    deals: Deal[];
    nextMatch: boolean;
    labels: Record<string, string>;
  }
  interface Deal {
    factories: Factory[];
    text: string;
  }
  interface ScriptDealsResponse {
  }
  interface StopClockRequest {
    matchId: string;
  }
  interface StopClockResponse {
  }
  interface AdvanceClockRequest {
    matchId: string;
    seconds: number;
  }
  interface AdvanceClockResponse {
    match?: Match;
  }
  interface DropStreamsRequest {
    matchId: string;
    waitFor: number;
    feed: boolean;
  }
  interface DropStreamsResponse {
    dropped: number;
  }
  interface FailNextCallRequest {
    matchId?: string;
    creatorToken?: string;
    method: string;
    reason: string;
    before: boolean;
    delaySeconds: number;
  }
  interface FailNextCallResponse {
  }
  interface ListCallsRequest {
    matchId: string;
    method: string;
    after: number;
  }
  interface ListCallsResponse {
    calls: ReceivedCall[];
  }
  interface ReceivedCall {
    number: number;
    method: string;
    matchId: string;
    request: string;
    reason: string;
  }
  interface ListNamedEndingsRequest {
  }
  interface ListNamedEndingsResponse {
    endings: NamedEnding[];
  }
  interface NamedEnding {
    name: string;
    description: string;
    position: string;
    seat: number;
    notation: string;
    result?: Result;
  }
  interface NextMatchRequest {
    token: string;
  }
  interface NextMatchResponse {
    matchId: string;
    over: boolean;
    entrant: string;
    secretHash: string;
  }

  /** The calls with one request and one reply. */
  interface Calls {
    "BotService/ListBots": { request: Sparse<ListBotsRequest>; reply: ListBotsResponse };
    "BotService/Analyze": { request: Sparse<AnalyzeRequest>; reply: AnalyzeResponse };
    "BotService/ReviewMove": { request: Sparse<ReviewMoveRequest>; reply: ReviewMoveResponse };
    "MatchService/CreateMatch": { request: Sparse<CreateMatchRequest>; reply: CreateMatchResponse };
    "MatchService/GetMatch": { request: Sparse<GetMatchRequest>; reply: GetMatchResponse };
    "MatchService/ListMatches": { request: Sparse<ListMatchesRequest>; reply: ListMatchesResponse };
    "MatchService/JoinMatch": { request: Sparse<JoinMatchRequest>; reply: JoinMatchResponse };
    "MatchService/SubmitMove": { request: Sparse<SubmitMoveRequest>; reply: SubmitMoveResponse };
    "MatchService/PreviewMove": { request: Sparse<PreviewMoveRequest>; reply: PreviewMoveResponse };
    "MatchService/Resign": { request: Sparse<ResignRequest>; reply: ResignResponse };
    "MatchService/AbortMatch": { request: Sparse<AbortMatchRequest>; reply: AbortMatchResponse };
    "MatchService/DeleteMatch": { request: Sparse<DeleteMatchRequest>; reply: DeleteMatchResponse };
    "MatchService/PollEvents": { request: Sparse<PollEventsRequest>; reply: PollEventsResponse };
    "MatchService/GetRecord": { request: Sparse<GetRecordRequest>; reply: GetRecordResponse };
    "MatchService/Replay": { request: Sparse<ReplayRequest>; reply: ReplayResponse };
    "MatchService/TakeBack": { request: Sparse<TakeBackRequest>; reply: TakeBackResponse };
    "MatchService/ReassignSeat": { request: Sparse<ReassignSeatRequest>; reply: ReassignSeatResponse };
    "MatchService/LeaveMatch": { request: Sparse<LeaveMatchRequest>; reply: LeaveMatchResponse };
    "MatchService/PauseMatch": { request: Sparse<PauseMatchRequest>; reply: PauseMatchResponse };
    "MatchService/ResumeMatch": { request: Sparse<ResumeMatchRequest>; reply: ResumeMatchResponse };
    "MatchService/Rematch": { request: Sparse<RematchRequest>; reply: RematchResponse };
    "MatchService/Offer": { request: Sparse<OfferRequest>; reply: OfferResponse };
    "MatchService/AddTime": { request: Sparse<AddTimeRequest>; reply: AddTimeResponse };
    "MatchService/EndMatch": { request: Sparse<EndMatchRequest>; reply: EndMatchResponse };
    "MatchService/RevokePlayer": { request: Sparse<RevokePlayerRequest>; reply: RevokePlayerResponse };
    "MatchService/CreateWatchToken": { request: Sparse<CreateWatchTokenRequest>; reply: CreateWatchTokenResponse };
    "MatchService/ErasePlayer": { request: Sparse<ErasePlayerRequest>; reply: ErasePlayerResponse };
    "MatchService/PollFeed": { request: Sparse<PollFeedRequest>; reply: PollFeedResponse };
    "LeagueService/GetLeague": { request: Sparse<GetLeagueRequest>; reply: GetLeagueResponse };
    "LeagueService/SignUp": { request: Sparse<SignUpRequest>; reply: SignUpResponse };
    "LeagueService/StartSignIn": { request: Sparse<StartSignInRequest>; reply: StartSignInResponse };
    "LeagueService/FinishSignIn": { request: Sparse<FinishSignInRequest>; reply: FinishSignInResponse };
    "LeagueService/GetLeaderboard": { request: Sparse<GetLeaderboardRequest>; reply: GetLeaderboardResponse };
    "LeagueService/GetEntrant": { request: Sparse<GetEntrantRequest>; reply: GetEntrantResponse };
    "LeagueService/ListGames": { request: Sparse<ListGamesRequest>; reply: ListGamesResponse };
    "LeagueService/GetGame": { request: Sparse<GetGameRequest>; reply: GetGameResponse };
    "LeagueService/GetFinal": { request: Sparse<GetFinalRequest>; reply: GetFinalResponse };
    "LeagueService/Submit": { request: Sparse<SubmitRequest>; reply: SubmitResponse };
    "LeagueService/GetVersion": { request: Sparse<GetVersionRequest>; reply: GetVersionResponse };
    "LeagueService/ActivateVersion": { request: Sparse<ActivateVersionRequest>; reply: ActivateVersionResponse };
    "LeagueService/RequestGames": { request: Sparse<RequestGamesRequest>; reply: RequestGamesResponse };
    "LeagueService/GetGameLog": { request: Sparse<GetGameLogRequest>; reply: GetGameLogResponse };
    "LeagueService/ReviewGameMove": { request: Sparse<ReviewGameMoveRequest>; reply: ReviewGameMoveResponse };
    "LeagueService/GetSource": { request: Sparse<GetSourceRequest>; reply: GetSourceResponse };
    "LeagueService/GetOverview": { request: Sparse<GetOverviewRequest>; reply: GetOverviewResponse };
    "LeagueService/GetSources": { request: Sparse<GetSourcesRequest>; reply: GetSourcesResponse };
    "LeagueService/ListActions": { request: Sparse<ListActionsRequest>; reply: ListActionsResponse };
    "LeagueService/StartGrading": { request: Sparse<StartGradingRequest>; reply: StartGradingResponse };
    "LeagueService/CancelGrading": { request: Sparse<CancelGradingRequest>; reply: CancelGradingResponse };
    "LeagueService/ListGradings": { request: Sparse<ListGradingsRequest>; reply: ListGradingsResponse };
    "LeagueService/GetGrades": { request: Sparse<GetGradesRequest>; reply: GetGradesResponse };
    "LeagueService/RerunGame": { request: Sparse<RerunGameRequest>; reply: RerunGameResponse };
    "LeagueService/VoidGame": { request: Sparse<VoidGameRequest>; reply: VoidGameResponse };
    "LeagueService/StartFinal": { request: Sparse<StartFinalRequest>; reply: StartFinalResponse };
    "LeagueService/Invite": { request: Sparse<InviteRequest>; reply: InviteResponse };
    "LeagueService/GetLinks": { request: Sparse<GetLinksRequest>; reply: GetLinksResponse };
    "LeagueService/ReplaceToken": { request: Sparse<ReplaceTokenRequest>; reply: ReplaceTokenResponse };
    "LeagueService/ReplaceOrganizerToken": { request: Sparse<ReplaceOrganizerTokenRequest>; reply: ReplaceOrganizerTokenResponse };
    "LeagueService/RenameMember": { request: Sparse<RenameMemberRequest>; reply: RenameMemberResponse };
    "LeagueService/RemoveMember": { request: Sparse<RemoveMemberRequest>; reply: RemoveMemberResponse };
    "LeagueService/ForgetMember": { request: Sparse<ForgetMemberRequest>; reply: ForgetMemberResponse };
    "LeagueService/SetAssistant": { request: Sparse<SetAssistantRequest>; reply: SetAssistantResponse };
    "LeagueService/UpdateLeague": { request: Sparse<UpdateLeagueRequest>; reply: UpdateLeagueResponse };
    "LeagueService/Extend": { request: Sparse<ExtendRequest>; reply: ExtendResponse };
    "LeagueService/Disqualify": { request: Sparse<DisqualifyRequest>; reply: DisqualifyResponse };
    "LeagueService/SetBoss": { request: Sparse<SetBossRequest>; reply: SetBossResponse };
    "LeagueService/Announce": { request: Sparse<AnnounceRequest>; reply: AnnounceResponse };
    "RulesService/Evaluate": { request: Sparse<EvaluateRequest>; reply: EvaluateResponse };
    "RulesService/Render": { request: Sparse<RenderRequest>; reply: RenderResponse };
    "RulesService/ReadRecords": { request: Sparse<ReadRecordsRequest>; reply: ReadRecordsResponse };
    "RulesService/GetPuzzle": { request: Sparse<GetPuzzleRequest>; reply: GetPuzzleResponse };
    "ServerService/GetInfo": { request: Sparse<GetInfoRequest>; reply: GetInfoResponse };
    "TestingService/CheckTestMode": { request: Sparse<CheckTestModeRequest>; reply: CheckTestModeResponse };
    "TestingService/ScriptDeals": { request: Sparse<ScriptDealsRequest>; reply: ScriptDealsResponse };
    "TestingService/StopClock": { request: Sparse<StopClockRequest>; reply: StopClockResponse };
    "TestingService/AdvanceClock": { request: Sparse<AdvanceClockRequest>; reply: AdvanceClockResponse };
    "TestingService/DropStreams": { request: Sparse<DropStreamsRequest>; reply: DropStreamsResponse };
    "TestingService/FailNextCall": { request: Sparse<FailNextCallRequest>; reply: FailNextCallResponse };
    "TestingService/ListCalls": { request: Sparse<ListCallsRequest>; reply: ListCallsResponse };
    "TestingService/ListNamedEndings": { request: Sparse<ListNamedEndingsRequest>; reply: ListNamedEndingsResponse };
    "TournamentService/NextMatch": { request: Sparse<NextMatchRequest>; reply: NextMatchResponse };
  }
}
