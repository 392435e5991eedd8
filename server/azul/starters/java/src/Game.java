import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The rules of Azul, for looking ahead. Seats, factories, colors, lines and columns all count from
 * 0. The colors are blue, yellow, red, black and white.
 *
 * <p>After a change here, check it: azul vectors | java -cp build Main --vectors
 */
final class Game {
  static final int CENTER = 9; // the source after the factories
  static final int FLOOR = 5; // the destination after the lines
  static final int MARKER = 5; // the piece after the colors
  static final int NONE = -1;

  // The kinds of factory. PULL + color pulls that color.
  static final int ORDINARY = 0;
  static final int EXTRA = 1;
  static final int PULL = 2;
  static final int KEEP = 7;
  static final int SPLIT = 8;
  static final int SHIELD = 9;

  /** A set of small numbers is an integer with a bit for each. MEMBERS[set] lists them. */
  static final int[][] MEMBERS =
      IntStream.range(0, 1024)
          .mapToObj(set -> IntStream.range(0, 10).filter(bit -> (set >> bit & 1) == 1).toArray())
          .toArray(int[][]::new);

  enum Phase {
    DEAL,
    DRAFT,
    TILING,
    OVER,
    SPLIT
  }

  /** The text is as a position has it. */
  record Rules(
      boolean discardsToBag,
      boolean unfinishedReturn,
      boolean floorForced,
      boolean specialFactories,
      int maxRounds,
      Layout layout,
      String text) {}

  final Rules rules;
  final Board[] boards;
  int round = 1;
  Phase phase = Phase.DEAL;
  int toMove;
  int starter; // of the next round
  boolean markerInCenter = true;
  int[] bag = {20, 20, 20, 20, 20};
  int[] lid = new int[5];
  byte[] specials = new byte[10]; // each source's kind in this round
  int shieldHolder = NONE; // a seat
  int onShield = NONE; // a color, or MARKER
  private int[] sources = new int[10 * 5]; // see tiles()
  private int[] holders = new int[5]; // the set of sources that hold a color

  /** A game before its first deal. */
  Game(Rules rules, Board... boards) {
    this.rules = rules;
    this.boards = boards;
  }

  Game copy() {
    Game twin = new Game(rules, boards.clone());
    Arrays.setAll(twin.boards, seat -> boards[seat].copy());
    twin.round = round;
    twin.phase = phase;
    twin.toMove = toMove;
    twin.starter = starter;
    twin.markerInCenter = markerInCenter;
    twin.bag = bag.clone();
    twin.lid = lid.clone();
    twin.specials = specials.clone();
    twin.shieldHolder = shieldHolder;
    twin.onShield = onShield;
    twin.sources = sources.clone();
    twin.holders = holders.clone();
    return twin;
  }

  int factories() {
    return 2 * boards.length + 1;
  }

  /** How many tiles of a color lie on a factory, or in the CENTER. */
  int tiles(int source, int color) {
    return sources[source * 5 + color];
  }

  void addTiles(int source, int color, int count) {
    sources[source * 5 + color] += count;
    holders[color] |= Math.min(count, 1) << source;
  }

  /** Takes all tiles of a color from a source, and returns how many they were. */
  int removeTiles(int source, int color) {
    int count = tiles(source, color);
    sources[source * 5 + color] = 0;
    holders[color] &= ~(1 << source);
    return count;
  }

  static int total(int[] tiles) {
    return tiles[0] + tiles[1] + tiles[2] + tiles[3] + tiles[4];
  }

  /** There are none while the game waits for a deal, or is over. */
  List<Move> legalMoves() {
    if (phase == Phase.SPLIT) {
      return sends();
    }
    List<Move> moves = new ArrayList<>();
    if (phase == Phase.TILING) {
      int line = lineToPlace();
      for (int column : MEMBERS[openColumns(line)]) {
        moves.add(Move.place(line, column));
      }
    }
    for (int source = 0; source <= CENTER; source++) {
      for (int color = 0; color < 5; color++) {
        if (tiles(source, color) > 0) {
          for (int line : MEMBERS[destinations(color)]) {
            moves.add(Move.take(source, color, line));
          }
        }
      }
    }
    return moves;
  }

  /** Makes a legal move, and scores the round if the move ends it. It does not deal. */
  void play(Move move) {
    if (move.isPlacement()) {
      tile(move.line(), move.column());
      tileWalls();
      return;
    }
    if (move.isSend()) {
      send(move.color(), move.source());
    } else {
      take(move.source(), move.color(), move.line());
    }
    if (phase == Phase.SPLIT) {
      return; // the same seat moves again
    }
    toMove = nextSeat();
    if (total(holders) == 0) {
      toMove = starter;
      tileWalls();
    }
  }

  /** Fills the factories at random, in Phase.DEAL. */
  void deal(SplittableRandom random) {
    int left = total(bag);
    for (int tile = 0; tile < 4 * factories(); tile++) {
      if (left == 0) {
        bag = lid;
        lid = new int[5];
        left = total(bag);
        if (left == 0) {
          break;
        }
      }
      int color = weighted(random, bag, left--);
      bag[color]--;
      addTiles(tile / 4, color, 1);
    }
    if (rules.specialFactories()) {
      dealSpecials(random);
    }
    phase = Phase.DRAFT;
  }

  /** Lets the special factories act on the tiles as they were drawn. */
  void setUp(int extraColor) {
    for (int factory = 0; factory < factories(); factory++) {
      int color = specials[factory] - PULL;
      if (specials[factory] == EXTRA && extraColor != NONE) {
        addTiles(factory, extraColor, 1);
      } else if (0 <= color && color < 5) {
        for (int from : MEMBERS[neighbors(factory) & holders[color]]) {
          addTiles(from, color, removeTiles(from, color) - 1);
          addTiles(factory, color, 1);
        }
      }
    }
  }

  /** Each legal move is as likely as any other. */
  Move randomMove(SplittableRandom random) {
    if (phase != Phase.DRAFT) {
      List<Move> choices = legalMoves();
      return choices.get(below(random, choices.size()));
    }
    int[] moves = new int[5];
    for (int color = 0; color < 5; color++) {
      moves[color] = Integer.bitCount(holders[color]) * Integer.bitCount(destinations(color));
    }
    int color = weighted(random, moves, total(moves));
    return Move.take(oneOf(random, holders[color]), color, oneOf(random, destinations(color)));
  }

  /** Plays to the end with random moves and deals, and returns the number of moves. */
  int playout(SplittableRandom random) {
    int moves = 0;
    for (; phase != Phase.OVER; moves++) {
      if (phase == Phase.DEAL) {
        deal(random);
      }
      play(randomMove(random));
    }
    return moves;
  }

  /** A seat's score less that of its best rival. */
  int lead(int seat) {
    int best = 0;
    for (int rival = 0; rival < boards.length; rival++) {
      best = rival == seat ? best : Math.max(best, boards[rival].score);
    }
    return boards[seat].score - best;
  }

  /** In a game that is over, whether a seat wins or shares the win. */
  boolean wins(int seat) {
    return Arrays.stream(boards).allMatch(board -> rank(board) <= rank(boards[seat]));
  }

  boolean hasCompleteRow() {
    for (Board board : boards) {
      if (board.completeRows() > 0) {
        return true;
      }
    }
    return false;
  }

  private static int rank(Board board) {
    return board.score * 6 + board.completeRows();
  }

  /** Quicker than random.nextInt(limit), which divides. */
  private static int below(SplittableRandom random, int limit) {
    return (int) (Integer.toUnsignedLong(random.nextInt()) * limit >> 32);
  }

  /** An index, with a chance in proportion to its weight. The weights add up to sum. */
  private static int weighted(SplittableRandom random, int[] weights, int sum) {
    int pick = below(random, sum);
    int index = 4;
    for (int i = 0; i < 4; i++) {
      pick -= weights[i];
      index -= pick >>> 31; // 1 once pick is negative
    }
    return index;
  }

  private static int oneOf(SplittableRandom random, int set) {
    return MEMBERS[set][below(random, MEMBERS[set].length)];
  }

  private int nextSeat() {
    return toMove + 1 == boards.length ? 0 : toMove + 1;
  }

  /** The set of lines, and FLOOR, to which the seat to move may take a color. */
  private int destinations(int color) {
    int lines = boards[toMove].accepts[color];
    return rules.floorForced() && lines != 0 ? lines : lines | 1 << FLOOR;
  }

  private int lineToPlace() {
    int line = 0;
    while (boards[toMove].room(line) > 0) {
      line++;
    }
    return line;
  }

  /** The set of columns that can take a full line's tile. */
  private int openColumns(int line) {
    Board board = boards[toMove];
    int color = board.lineColor[line];
    int blocked = board.rows[line] | board.colorColumns[color];
    return rules.layout().columns[line * 5 + color] & ~blocked;
  }

  /** The factory of this kind, or NONE. */
  private int find(int kind) {
    int factory = factories() - 1;
    while (factory != NONE && specials[factory] != kind) {
      factory--;
    }
    return factory;
  }

  /** The set of a factory's two neighbors in the ring. A shield that is held has left it. */
  private int neighbors(int factory) {
    int set = 0;
    for (int step : new int[] {1, factories() - 1}) {
      int next = (factory + step) % factories();
      boolean isGone = shieldHolder != NONE && specials[next] == SHIELD;
      set |= 1 << (isGone ? (next + step) % factories() : next);
    }
    return set;
  }

  private void dealSpecials(SplittableRandom random) {
    for (int placed = 0; placed < boards.length; ) {
      int kind = 1 + below(random, 9);
      int factory = below(random, factories());
      if (specials[factory] == ORDINARY && find(kind) == NONE) {
        specials[factory] = (byte) kind;
        placed++;
      }
    }
    int color = NONE;
    if (find(EXTRA) != NONE && total(bag) + total(lid) > 0) {
      if (total(bag) == 0) {
        bag = lid;
        lid = new int[5];
      }
      color = weighted(random, bag, total(bag));
      bag[color]--;
    }
    setUp(color);
  }

  /** The first color that a factory holds, or 5. */
  private int firstColor(int factory) {
    int color = 0;
    while (color < 5 && tiles(factory, color) == 0) {
      color++;
    }
    return color;
  }

  /** The first color that is left on the split factory goes to one of its two neighbors. */
  private List<Move> sends() {
    int color = firstColor(find(SPLIT));
    int[] neighbors = MEMBERS[neighbors(find(SPLIT))];
    return List.of(Move.send(color, neighbors[0]), Move.send(color, neighbors[1]));
  }

  private void send(int color, int neighbor) {
    addTiles(neighbor, color, removeTiles(find(SPLIT), color));
    phase = firstColor(find(SPLIT)) < 5 ? Phase.SPLIT : Phase.DRAFT;
  }

  /** A piece of the seat to move falls. Says whether the shield catches it. */
  private boolean catches(int piece) {
    if (shieldHolder != toMove || onShield != NONE) {
      return false;
    }
    onShield = piece;
    return true;
  }

  private void take(int source, int color, int line) {
    Board board = boards[toMove];
    int taken = removeTiles(source, color);
    int kind = specials[source];
    if (kind != KEEP && kind != SPLIT) {
      for (int other = 0; other < 5; other++) {
        addTiles(CENTER, other, removeTiles(source, other));
      }
    }
    if (kind == SHIELD) {
      shieldHolder = toMove;
    } else if (kind == SPLIT && firstColor(source) < 5) {
      phase = Phase.SPLIT;
    }
    if (markerInCenter && source == CENTER) {
      markerInCenter = false;
      starter = toMove;
      board.floorSpaces = Math.min(board.floorSpaces + (catches(MARKER) ? 0 : 1), 7);
    }
    int placed = Math.min(taken, board.room(line));
    if (placed > 0) {
      board.setLine(line, color, board.lineCount[line] + placed);
    }
    drop(color, taken - placed);
  }

  private void drop(int color, int count) {
    Board board = boards[toMove];
    if (shieldHolder == toMove && count > 0 && catches(color)) {
      count--;
    }
    int fitting = Math.min(count, 7 - board.floorSpaces);
    board.floor[color] += fitting;
    board.floorSpaces += fitting;
    discard(color, count - fitting);
  }

  private void discard(int color, int count) {
    (rules.discardsToBag() ? bag : lid)[color] += count;
  }

  private void tile(int line, int column) {
    Board board = boards[toMove];
    int color = board.lineColor[line];
    board.score += board.points(rules.layout(), line, column);
    board.setWall(line, column, color);
    board.setLine(line, 0, 0);
    discard(color, line);
  }

  /** Tiles each wall from toMove on. It stops at each choice of a column. */
  private void tileWalls() {
    do {
      Board board = boards[toMove];
      for (int line = 0; line < 5; line++) {
        if (board.room(line) > 0) {
          continue;
        }
        int columns = openColumns(line);
        if (columns == 0) {
          drop(board.lineColor[line], line + 1);
          board.setLine(line, 0, 0);
        } else if (rules.layout().choosesColumns) {
          phase = Phase.TILING;
          return;
        } else {
          tile(line, MEMBERS[columns][0]);
        }
      }
      toMove = nextSeat();
    } while (toMove != starter);
    endRound();
  }

  private void endRound() {
    for (Board board : boards) {
      board.score = Math.max(0, board.score - rules.layout().floorCosts[board.floorSpaces]);
      board.floorSpaces = 0;
      for (int color = 0; color < 5; color++) {
        discard(color, board.floor[color]);
        board.floor[color] = 0;
      }
      if (rules.unfinishedReturn()) {
        for (int line = 0; line < 5; line++) {
          discard(board.lineColor[line], board.lineCount[line]);
          board.setLine(line, 0, 0);
        }
      }
    }
    if (onShield != NONE && onShield != MARKER) {
      discard(onShield, 1);
    }
    Arrays.fill(specials, (byte) ORDINARY);
    shieldHolder = onShield = NONE;
    markerInCenter = true;
    if (hasCompleteRow() || total(bag) + total(lid) == 0 || round >= rules.maxRounds()) {
      phase = Phase.OVER;
      for (Board board : boards) {
        board.score += board.bonus(rules.layout());
      }
    } else {
      phase = Phase.DEAL;
      round++;
    }
  }
}
