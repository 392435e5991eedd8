"""The rules once more, in lists and loops, as an oracle for the packed kernel."""

from collections import Counter

COLORS = "BYRKW"
MOSAICS = {
    "mosaic1": {(0, 3): "K", (1, 0): "W", (2, 2): "Y", (3, 4): "B", (4, 1): "R"},
    "mosaic2": {(1, 1): "B", (1, 3): "R", (2, 2): "W", (3, 1): "K", (3, 3): "Y"},
}


def run(cells, at):
    text = "".join(cells)
    return len(text[:at].split(".")[-1] + text[at:].split(".")[0])


class PlainAzul:
    def __init__(self, players, rules, first):
        self.rules, self.seats = rules, range(players)
        self.seat = self.starter = first
        self.bag, self.lid = Counter(COLORS * 20), Counter()
        self.lines = [[""] * 5 for _ in self.seats]
        self.walls = [[["."] * 5 for _ in range(5)] for _ in self.seats]
        self.floors = [""] * players
        self.scores = [0] * players
        self.sources, self.marker, self.tiling = {}, True, []
        self.round, self.over = 1, False
        self.specials, self.ring, self.shields, self.splitting = {}, [], {}, None
        self.printed = MOSAICS.get(rules.wall, {})
        self.costs = rules.floor_costs or (1, 1, 2, 2, 2, 3, 3)
        self.bonuses = rules.bonuses or ((3, 10, 12) if rules.wall == "mosaic2" else (2, 7, 10))

    def deal(self, words):
        self.ring = [str(number) for number in range(1, len(words) + 1)]
        self.sources, extras = {}, {}
        for name, word in zip(self.ring, words, strict=True):
            self.specials[name], _, drawn = word.rpartition(":")
            self.sources[name], _, extras[name] = drawn.strip("-").partition("+")
        self.sources["C"] = ""
        dealt = Counter("".join([*self.sources.values(), *extras.values()]))
        if dealt.total() > self.bag.total():
            self.bag, self.lid = self.bag + self.lid, Counter()
        self.bag -= dealt
        for name in self.ring:
            self.sources[name] += extras[name]
            kind, _, color = self.specials[name].partition("_")
            for neighbor in self.neighbors(name) if kind == "pull" else []:
                if color in self.sources[neighbor]:
                    self.slide(color, neighbor, name)

    def neighbors(self, name):
        at = self.ring.index(name)
        return self.ring[at - 1], self.ring[(at + 1) % len(self.ring)]

    def slide(self, tiles, source, to):
        self.sources[source] = self.sources[source].replace(tiles[0], "", len(tiles))
        self.sources[to] += tiles

    def legal_moves(self):
        if self.splitting:
            color = min(self.sources[self.splitting], key=COLORS.index)
            return [f"{color}>{to}" for to in sorted(self.neighbors(self.splitting))]
        if self.tiling:
            row = self.tiling[0][1]
            return [f"{row + 1}@{column + 1}" for column in self.columns(self.seat, row)]
        return [
            source + color + to
            for source, tiles in self.sources.items()
            for color in COLORS
            if color in tiles
            for to in self.destinations(color)
        ]

    def destinations(self, color):
        lines = [
            str(row + 1)
            for row, line in enumerate(self.lines[self.seat])
            if len(line) <= row and set(line) <= {color} and color not in self.walls[self.seat][row]
        ]
        return lines if lines and self.rules.floor == "forced" else [*lines, "F"]

    def columns(self, seat, row):
        color, wall = self.lines[seat][row][0], self.walls[seat]
        if self.rules.wall == "colored":
            return [(COLORS.index(color) + row) % 5]
        free = [c for c in range(5) if wall[row][c] == "." and all(r[c] != color for r in wall)]
        return [column for column in free if self.printed.get((row, column), color) == color]

    def discard(self, tiles):
        (self.bag if self.rules.discards == "bag" else self.lid).update(tiles.replace("*", ""))

    def drop(self, seat, tiles):
        if self.shields.get(seat) == "":
            self.shields[seat], tiles = tiles[:1], tiles[1:]
        floor = self.floors[seat] + tiles
        self.floors[seat] = floor[:7]
        self.discard(floor[7:])

    def play(self, move):
        if self.tiling:
            self.tile(*self.tiling.pop(0), int(move[2]) - 1)
            return self.tile_on()
        if self.splitting:
            color, to = move.split(">")
            self.slide(color * self.sources[self.splitting].count(color), self.splitting, to)
            return self.pass_turn()
        source, color, to = move
        tiles, self.sources[source] = self.sources[source], ""
        special = self.specials.get(source)
        self.sources[source if special in ("keep", "split") else "C"] += tiles.replace(color, "")
        if special == "split":
            self.splitting = source
        if special == "shield":
            self.shields[self.seat] = ""
            self.ring.remove(source)
        taken = color * tiles.count(color)
        if source == "C" and self.marker:
            self.marker, self.starter = False, self.seat
            self.drop(self.seat, "*")
        if to != "F":
            line = self.lines[self.seat][int(to) - 1] + taken
            self.lines[self.seat][int(to) - 1], taken = line[: int(to)], line[int(to) :]
        self.drop(self.seat, taken)
        self.pass_turn()

    def pass_turn(self):
        if self.splitting and self.sources[self.splitting]:
            return
        self.splitting = None
        self.seat = (self.seat + 1) % len(self.seats)
        if not any(self.sources.values()):
            order = [(self.starter + turn) % len(self.seats) for turn in self.seats]
            self.tiling = [(s, r) for s in order for r in range(5) if len(self.lines[s][r]) > r]
            self.tile_on()

    def tile_on(self):
        while self.tiling:
            self.seat, row = self.tiling[0]
            columns = self.columns(self.seat, row)
            if columns and self.rules.wall != "colored":
                return
            self.tile(*self.tiling.pop(0), columns[0] if columns else None)
        self.end_round()

    def tile(self, seat, row, column):
        tiles, self.lines[seat][row] = self.lines[seat][row], ""
        if column is None:
            return self.drop(seat, tiles)
        wall = self.walls[seat]
        wall[row][column] = tiles[0]
        self.discard(tiles[1:])
        runs = run(wall[row], column), run([r[column] for r in wall], row)
        doubled = self.rules.wall == "mosaic1" and (row, column) in self.printed
        self.scores[seat] += (sum(length for length in runs if length > 1) or 1) * (1 + doubled)

    def end_round(self):
        for seat in self.seats:
            cost = sum(self.costs[: len(self.floors[seat])])
            self.scores[seat] = max(0, self.scores[seat] - cost)
            self.discard(self.floors[seat] + self.shields.pop(seat, ""))
            self.floors[seat] = ""
            if self.rules.unfinished == "return":
                self.discard("".join(self.lines[seat]))
                self.lines[seat] = [""] * 5
        self.marker, self.seat = True, self.starter
        rows = [sum("." not in row for row in wall) for wall in self.walls]
        self.over = any(rows) or not self.bag + self.lid or self.round == self.rules.max_rounds
        self.round += not self.over
        for seat, wall in enumerate(self.walls if self.over else []):
            columns = sum("." not in column for column in zip(*wall, strict=True))
            colors = sum(all(color in row for row in wall) for color in COLORS)
            earned = zip(self.bonuses, (rows[seat], columns, colors), strict=True)
            self.scores[seat] += sum(points * count for points, count in earned)
