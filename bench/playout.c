/* The yardstick for speed: uniformly random games of Azul (official rules) in plain C.
 *
 *   cc -O2 -o playout playout.c && ./playout PLAYERS GAMES
 *
 * It validates and records nothing. It prints one JSON line, whose mean_moves and mean_score show
 * whether another engine does the same work.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CENTER = 9, FLOOR = 5, ROUND_CAP = 100 };

typedef struct {
  uint8_t rows[5], columns[5], count[5], color[5];
  uint8_t accepts[5]; /* by color: the destinations that take it, bit 5 the floor */
  int floor, score;
} Board;

typedef struct {
  uint32_t source[10]; /* five bits a color */
  uint16_t holders[5]; /* by color: the sources that hold it */
  uint8_t bag[100], lid[100];
  int in_bag, in_lid, players, seat, starter, marker_free;
  Board board[4];
} Game;

static const int PENALTY[8] = {0, 1, 2, 4, 6, 8, 11, 14};
static uint8_t RUN[32][5], BITS[1024], NTH[1024][10];
static uint64_t rng = 1;

static inline uint32_t below(uint32_t n) {
  rng = rng * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(((rng >> 32) * n) >> 32);
}

static void build_tables(void) {
  for (int mask = 0; mask < 1024; mask++)
    for (int bit = 0; bit < 10; bit++)
      if (mask >> bit & 1) NTH[mask][BITS[mask]++] = bit;
  for (int mask = 0; mask < 32; mask++)
    for (int at = 0; at < 5; at++) {
      int low = at, high = at;
      while (low > 0 && mask >> (low - 1) & 1) low--;
      while (high < 4 && mask >> (high + 1) & 1) high++;
      RUN[mask][at] = high - low + 1;
    }
}

static inline void discard(Game *g, int color, int tiles) {
  while (tiles-- > 0) g->lid[g->in_lid++] = color;
}

static int deal(Game *g) {
  int dealt = 0;
  for (int factory = 0; factory <= 2 * g->players; factory++)
    for (int i = 0; i < 4; i++, dealt++) {
      if (!g->in_bag) {
        if (!g->in_lid) return dealt;
        memcpy(g->bag, g->lid, g->in_bag = g->in_lid);
        g->in_lid = 0;
      }
      int at = below(g->in_bag), color = g->bag[at];
      g->bag[at] = g->bag[--g->in_bag];
      g->source[factory] += 1u << 5 * color;
      g->holders[color] |= 1 << factory;
    }
  return dealt;
}

/* Plays one uniformly random legal move. Returns 0 where the table is empty. */
static inline int play_random(Game *g) {
  Board *b = &g->board[g->seat];
  int before[6] = {0};
  for (int c = 0; c < 5; c++) before[c + 1] = before[c] + BITS[g->holders[c]] * BITS[b->accepts[c]];
  if (!before[5]) return 0;
  int pick = below(before[5]);
  int color = (pick >= before[1]) + (pick >= before[2]) + (pick >= before[3]) + (pick >= before[4]);
  int from = NTH[g->holders[color]][below(BITS[g->holders[color]])];
  int to = NTH[b->accepts[color]][below(BITS[b->accepts[color]])];

  int tiles = g->source[from] >> 5 * color & 31;
  uint32_t rest = g->source[from] & ~(31u << 5 * color);
  g->source[from] = 0;
  g->source[CENTER] += rest;
  for (int c = 0; c < 5; c++)
    g->holders[c] = (g->holders[c] & ~(1 << from)) | ((g->source[CENTER] >> 5 * c & 31) != 0) << CENTER;
  if (from == CENTER && g->marker_free) g->marker_free = 0, g->starter = g->seat, b->floor++;

  if (to != FLOOR) {
    int room = to + 1 - b->count[to], placed = tiles < room ? tiles : room;
    b->count[to] += placed, b->color[to] = color, tiles -= placed;
    for (int c = 0; c < 5; c++) b->accepts[c] &= ~(1 << to);
    b->accepts[color] |= (placed < room) << to;
  }
  b->floor += tiles;
  discard(g, color, tiles);
  if (++g->seat == g->players) g->seat = 0;
  return 1;
}

/* Tiles one wall and scores it. Returns 1 where a row is complete. */
static int tile_wall(Game *g, Board *b) {
  int complete = 0;
  for (int row = 0; row < 5; row++) {
    if (b->count[row] != row + 1) continue;
    int column = (b->color[row] + row) % 5;
    int across = RUN[b->rows[row] |= 1 << column][column], down = RUN[b->columns[column] |= 1 << row][row];
    b->score += across + down - (across == 1 || down == 1);
    b->count[row] = 0;
    discard(g, b->color[row], row);
    for (int c = 0; c < 5; c++) b->accepts[c] |= (~b->rows[row] >> (c + row) % 5 & 1) << row;
    complete |= b->rows[row] == 31;
  }
  b->score -= PENALTY[b->floor < 7 ? b->floor : 7];
  if (b->score < 0) b->score = 0;
  b->floor = 0;
  return complete;
}

static int final_score(const Board *b) {
  int score = b->score;
  for (int i = 0; i < 5; i++) {
    int whole_color = 1;
    for (int row = 0; row < 5; row++) whole_color &= b->rows[row] >> (i + row) % 5;
    score += 2 * (b->rows[i] == 31) + 7 * (b->columns[i] == 31) + 10 * whole_color;
  }
  return score;
}

int main(int argc, char **argv) {
  int players = argc > 1 ? atoi(argv[1]) : 2;
  long games = argc > 2 ? atol(argv[2]) : 500000, moves = 0, points = 0;
  if (players < 2 || players > 4 || games < 1) return fputs("usage: playout PLAYERS(2-4) GAMES\n", stderr), 2;
  build_tables();
  Game fresh = {.in_bag = 100, .players = players};
  for (int i = 0; i < 100; i++) fresh.bag[i] = i % 5;
  for (int seat = 0; seat < players; seat++) memset(fresh.board[seat].accepts, 63, 5);

  clock_t start = clock();
  for (long n = 0; n < games; n++) {
    Game g = fresh;
    for (int over = 0, round = 0; !over && round < ROUND_CAP && deal(&g); round++) {
      g.seat = g.starter, g.marker_free = 1;
      while (play_random(&g)) moves++;
      for (int seat = 0; seat < players; seat++) over |= tile_wall(&g, &g.board[seat]);
    }
    for (int seat = 0; seat < players; seat++) points += final_score(&g.board[seat]);
  }
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  printf("{\"games_per_s\": %.0f, \"moves_per_s\": %.0f, \"mean_moves\": %.2f, \"mean_score\": %.3f}\n",
         games / seconds, moves / seconds, (double)moves / games, (double)points / games / players);
}
