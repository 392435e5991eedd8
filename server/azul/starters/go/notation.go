// Moves and positions as text, the way every azul command writes them.

package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const colors = "BYRKW"
const onShield = "-BYRKW*" // from None to Marker

var phases = []string{"deal", "draft", "tiling", "over", "split"}
var specials = []string{
	"", "extra:", "pull_B:", "pull_Y:", "pull_R:", "pull_K:", "pull_W:", "keep:", "split:", "shield:",
}
var colorNames = []string{"COLOR_BLUE", "COLOR_YELLOW", "COLOR_RED", "COLOR_BLACK", "COLOR_WHITE"}

func (m Move) String() string {
	if m.IsSend() {
		return fmt.Sprintf("%c>%d", colors[m.Color], m.Source+1)
	}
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

// layoutMessage is the `layout` of a start message or of a test vector.
type layoutMessage struct {
	Wall           []struct{ Spaces []string }
	Multipliers    []struct{ Row, Column, Factor int }
	FloorCosts     []int
	Bonuses        struct{ Row, Column, Color int }
	ChoosesColumns bool
}

func (m *layoutMessage) read() *Layout {
	layout := Layout{Bonuses: m.Bonuses, ChoosesColumns: m.ChoosesColumns}
	for row := range layout.Columns {
		for column, printed := range m.Wall[row].Spaces {
			for color, name := range colorNames {
				if printed == name || printed == "COLOR_UNSPECIFIED" {
					layout.Columns[row][color] |= 1 << column
				}
			}
		}
	}
	for _, space := range m.Multipliers {
		layout.ExtraTimes[space.Row-1][space.Column-1] = space.Factor - 1
	}
	for space, cost := range m.FloorCosts {
		layout.FloorCosts[space+1] = layout.FloorCosts[space] + cost
	}
	return &layout
}

func readRules(text string, layout *Layout) Rules {
	has := func(part string) bool { return strings.Contains(text, part) }
	rules := Rules{
		DiscardsToBag:    has("=bag") || has("house") && !has("=lid"),
		UnfinishedReturn: has("=return") || has("house") && !has("=keep"),
		FloorForced:      has("=forced") || has("house") && !has("=free"),
		SpecialFactories: has("=special"),
		Layout:           layout,
		Text:             text,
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

// readSource reads a factory as in keep:BBY, or the center.
func (g *Game) readSource(source int, text string) {
	label := text[:strings.IndexByte(text, ':')+1]
	g.Specials[source] = uint8(slices.Index(specials, label))
	for color, count := range readTiles(text[len(label):]) {
		g.AddTiles(source, color, count)
	}
}

// ReadPosition panics if the text is no position.
func ReadPosition(text string, layout *Layout) Game {
	fields := strings.Fields(text)
	game := NewGame(len(fields)-10, readRules(fields[1], layout))
	game.Round, game.Phase = number(fields[2]), Phase(slices.Index(phases, fields[3]))
	game.ToMove, game.Starter = number(fields[4])-1, number(fields[5])-1
	sources := [10]string{Center: fields[7]}
	copy(sources[:], strings.Split(fields[6], "/"))
	for source, tiles := range sources {
		game.readSource(source, tiles)
	}
	game.MarkerInCenter = fields[7][0] == '*'
	game.Bag, game.Lid = readCounts(fields[8]), readCounts(fields[9])
	for seat, board := range fields[10:] {
		game.Boards[seat] = readBoard(board)
		if _, piece, holds := strings.Cut(board, ":shield="); holds {
			game.ShieldHolder, game.OnShield = seat, strings.Index(onShield, piece)-1
		}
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

func (g *Game) writeFactories() string {
	var factories []string
	for factory, tiles := range g.Sources[:g.Factories()] {
		factories = append(factories, specials[g.Specials[factory]]+writeTiles(tiles, false))
	}
	return strings.Join(factories, "/")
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
	text := fmt.Sprintf("azul1 %s %d %s %d %d %s %s %s %s",
		g.Rules.Text, g.Round, phases[g.Phase], g.ToMove+1, g.Starter+1,
		g.writeFactories(), writeTiles(g.Sources[Center], g.MarkerInCenter),
		writeCounts(g.Bag), writeCounts(g.Lid))
	for seat := 0; seat < g.Players; seat++ {
		marker := !g.MarkerInCenter && g.Starter == seat && g.OnShield != Marker
		text += " " + writeBoard(&g.Boards[seat], marker)
		if g.ShieldHolder == seat {
			text += fmt.Sprintf(":shield=%c", onShield[g.OnShield+1])
		}
	}
	return text
}
