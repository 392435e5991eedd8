"""The rules once more, in lists and loops, as an oracle for the packed kernel."""

from collections import Counter

COLORS = "BYRKW"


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

    def deal(self, factories):
        dealt = Counter("".join(factories))
        if dealt.total() > self.bag.total():
            self.bag, self.lid = self.bag + self.lid, Counter()
        self.bag -= dealt
        self.sources = {str(n): tiles for n, tiles in enumerate(factories, 1)} | {"C": ""}

    def legal_moves(self):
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
        return [c for c in range(5) if wall[row][c] == "." and all(r[c] != color for r in wall)]

    def discard(self, tiles):
        (self.bag if self.rules.discards == "bag" else self.lid).update(tiles.replace("*", ""))

    def drop(self, seat, tiles):
        floor = self.floors[seat] + tiles
        self.floors[seat] = floor[:7]
        self.discard(floor[7:])

    def play(self, move):
        if self.tiling:
            self.tile(*self.tiling.pop(0), int(move[2]) - 1)
            return self.tile_on()
        source, color, to = move
        tiles, self.sources[source] = self.sources[source], ""
        self.sources["C"] += tiles.replace(color, "")
        taken = color * tiles.count(color)
        if source == "C" and self.marker:
            self.marker, self.starter = False, self.seat
            self.drop(self.seat, "*")
        if to != "F":
            line = self.lines[self.seat][int(to) - 1] + taken
            self.lines[self.seat][int(to) - 1], taken = line[: int(to)], line[int(to) :]
        self.drop(self.seat, taken)
        self.seat = (self.seat + 1) % len(self.seats)
        if not any(self.sources.values()):
            order = [(self.starter + turn) % len(self.seats) for turn in self.seats]
            self.tiling = [(s, r) for s in order for r in range(5) if len(self.lines[s][r]) > r]
            self.tile_on()

    def tile_on(self):
        while self.tiling:
            self.seat, row = self.tiling[0]
            columns = self.columns(self.seat, row)
            if columns and self.rules.wall == "gray":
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
        self.scores[seat] += sum(length for length in runs if length > 1) or 1

    def end_round(self):
        for seat in self.seats:
            cost = sum([1, 1, 2, 2, 2, 3, 3][: len(self.floors[seat])])
            self.scores[seat] = max(0, self.scores[seat] - cost)
            self.discard(self.floors[seat])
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
            self.scores[seat] += 2 * rows[seat] + 7 * columns + 10 * colors
