// Moves and positions as text, the way every azul command writes them.

package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const colors = "BYRKW"

var phases = []string{"deal", "draft", "tiling", "over"}

func (m Move) String() string {
	if m.IsPlacement() {
		return fmt.Sprintf("%d@%d", m.Line+1, m.Column+1)
	}
	return string([]byte{"123456789C"[m.Source], colors[m.Color], "12345F"[m.Line]})
}

func number(text string) int {
	value, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return value
}

func readTiles(text string) (tiles Tiles) {
	for color, letter := range colors {
		tiles[color] = uint8(strings.Count(text, string(letter)))
	}
	return tiles
}

func readCounts(text string) (tiles Tiles) {
	for color, count := range strings.Split(text, ",") {
		tiles[color] = uint8(number(count))
	}
	return tiles
}

func readRules(text string) Rules {
	has := func(part string) bool { return strings.Contains(text, part) }
	rules := Rules{
		DiscardsToBag:    has("=bag") || has("house") && !has("=lid"),
		UnfinishedReturn: has("=return") || has("house") && !has("=keep"),
		FloorForced:      has("=forced") || has("house") && !has("=free"),
		Gray:             has("=gray"),
		MaxRounds:        100,
	}
	if _, digits, found := strings.Cut(text, "max_rounds="); found {
		rules.MaxRounds = number(digits)
	}
	return rules
}

func readBoard(text string) Board {
	parts := strings.Split(text, ":")
	lines, wall := strings.Split(parts[1], "/"), strings.Split(parts[2], "/")
	board := Board{Score: number(parts[0]), Floor: readTiles(parts[3])}
	board.FloorSpaces = min(board.Floor.Total()+strings.Count(parts[3], "*"), 7)
	for row, line := range lines {
		for column, letter := range wall[row] {
			if letter != '.' {
				board.SetWall(row, column, strings.IndexRune(colors, letter))
			}
		}
		if line == "-" {
			board.SetLine(row, 0, 0)
		} else {
			board.SetLine(row, strings.IndexByte(colors, line[0]), len(line))
		}
	}
	return board
}

// ReadPosition panics if the text is no position.
func ReadPosition(text string) Game {
	fields := strings.Fields(text)
	game := NewGame(len(fields)-10, readRules(fields[1]))
	game.Round, game.Phase = number(fields[2]), Phase(slices.Index(phases, fields[3]))
	game.ToMove, game.Starter = number(fields[4])-1, number(fields[5])-1
	sources := [10]string{Center: fields[7]}
	copy(sources[:], strings.Split(fields[6], "/"))
	for source, tiles := range sources {
		for color, count := range readTiles(tiles) {
			game.AddTiles(source, color, count)
		}
	}
	game.MarkerInCenter = fields[7][0] == '*'
	game.Bag, game.Lid = readCounts(fields[8]), readCounts(fields[9])
	for seat, board := range fields[10:] {
		game.Boards[seat] = readBoard(board)
	}
	return game
}

func writeTiles(tiles Tiles, marker bool) (text string) {
	if marker {
		text = "*"
	}
	for color, letter := range colors {
		text += strings.Repeat(string(letter), int(tiles[color]))
	}
	if text == "" {
		return "-"
	}
	return text
}

func writeCounts(t Tiles) string {
	return fmt.Sprintf("%d,%d,%d,%d,%d", t[0], t[1], t[2], t[3], t[4])
}

// writeRules gives the nearer preset, and then each option that differs from it.
func writeRules(rules Rules) string {
	official, house := []string{"official"}, []string{"house"}
	add := func(isOn bool, off, on string) {
		if isOn {
			official = append(official, on)
		} else {
			house = append(house, off)
		}
	}
	add(rules.DiscardsToBag, "discards=lid", "discards=bag")
	add(rules.UnfinishedReturn, "unfinished=keep", "unfinished=return")
	add(rules.FloorForced, "floor=free", "floor=forced")
	parts := official
	if len(house) < len(official) {
		parts = house
	}
	if rules.Gray {
		parts = append(parts, "wall=gray")
	}
	if rules.MaxRounds != 100 {
		parts = append(parts, fmt.Sprint("max_rounds=", rules.MaxRounds))
	}
	return strings.Join(parts, ",")
}

func writeBoard(board *Board, marker bool) string {
	var lines, wall []string
	for row := range board.Rows {
		var line Tiles
		line[board.LineColor[row]] = board.LineCount[row]
		spaces := []byte(".....")
		for _, column := range board.Rows[row].Members() {
			spaces[column] = colors[board.Wall[row][column]]
		}
		lines, wall = append(lines, writeTiles(line, false)), append(wall, string(spaces))
	}
	return fmt.Sprintf("%d:%s:%s:%s", board.Score, strings.Join(lines, "/"), strings.Join(wall, "/"),
		writeTiles(board.Floor, marker))
}

// Position can be given to `azul analyze` or `azul ask`, to see where your search has got to.
func (g *Game) Position() string {
	var factories []string
	for _, tiles := range g.Sources[:g.Factories()] {
		factories = append(factories, writeTiles(tiles, false))
	}
	text := fmt.Sprintf("azul1 %s %d %s %d %d %s %s %s %s",
		writeRules(g.Rules), g.Round, phases[g.Phase], g.ToMove+1, g.Starter+1,
		strings.Join(factories, "/"), writeTiles(g.Sources[Center], g.MarkerInCenter),
		writeCounts(g.Bag), writeCounts(g.Lid))
	for seat := 0; seat < g.Players; seat++ {
		text += " " + writeBoard(&g.Boards[seat], !g.MarkerInCenter && g.Starter == seat)
	}
	return text
}
