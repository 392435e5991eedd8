// The rules of Azul, for looking ahead. A Game is a plain value: copy it with `=`.
// Seats, factories, colors, lines and columns all count from 0.
// After a change here, check it: azul vectors | ./bot --vectors

package main

import (
	"math/bits"
	"slices"
)

const (
	Center = 9 // the source after the factories
	Floor  = 5 // the destination after the lines
	Marker = 5 // the piece after the colors
	None   = -1
)

// The kinds of factory. Pull + color pulls that color.
const (
	Ordinary = 0
	Extra    = 1
	Pull     = 2
	Keep     = 7
	Split    = 8
	Shield   = 9
)

// Tiles says how many there are of each color: blue, yellow, red, black, white.
type Tiles [5]uint8

func (t *Tiles) Total() int {
	return int(t[0] + t[1] + t[2] + t[3] + t[4])
}

// Set holds small numbers, with a bit for each.
type Set uint16

var members = func() (table [1024][]uint8) {
	for set := range table {
		for bit := uint8(0); bit < 10; bit++ {
			if set>>bit&1 == 1 {
				table[set] = append(table[set], bit)
			}
		}
	}
	return table
}()

func (s Set) Members() []uint8 { return members[s] }

// run is the length of the unbroken run through `at`, in a row or column.
func (s Set) run(at int) int {
	gaps := ^uint32(s | 1<<at)
	return bits.TrailingZeros32(gaps>>at) + bits.LeadingZeros32(gaps<<(31-at)|1<<(30-at)) - 1
}

// Random uses all 64 bits of its seed, which math/rand does not.
type Random uint64

func (r *Random) Below(limit int) int {
	*r = *r*6364136223846793005 + 1442695040888963407
	return int(uint64(*r>>32) * uint64(limit) >> 32)
}

// weighted picks an index, with a chance in proportion to its weight. The weights add up to sum.
func (r *Random) weighted(weights *Tiles, sum int) int {
	pick, index := r.Below(sum), 0
	for _, weight := range weights[:4] {
		if pick -= int(weight); pick >= 0 {
			index++
		}
	}
	return index
}

func (r *Random) oneOf(set Set) int {
	return int(set.Members()[r.Below(len(set.Members()))])
}

// Move takes a color from a source to a line. In some variants it may also place a line's tile in
// a column, or send a color from the split factory to the neighbor Source.
type Move struct{ Source, Color, Line, Column int }

func Take(source, color, line int) Move { return Move{source, color, line, None} }
func Place(line, column int) Move       { return Move{None, None, line, column} }
func Send(color, neighbor int) Move     { return Move{neighbor, color, None, None} }
func (m Move) IsPlacement() bool        { return m.Column != None }
func (m Move) IsSend() bool             { return m.Line == None }

// Layout is what is printed on a board. The referee tells it.
type Layout struct {
	Columns        [5][5]Set // by row and color, the columns whose print allows that color
	ExtraTimes     [5][5]int // by row and column: 1 where a tile scores double
	FloorCosts     [8]int    // by the spaces used
	Bonuses        struct{ Row, Column, Color int }
	ChoosesColumns bool
}

var UsualLayout = Layout{
	Columns: [5][5]Set{
		{1, 2, 4, 8, 16}, {2, 4, 8, 16, 1}, {4, 8, 16, 1, 2}, {8, 16, 1, 2, 4}, {16, 1, 2, 4, 8},
	},
	FloorCosts: [8]int{0, 1, 2, 4, 6, 8, 11, 14},
	Bonuses:    struct{ Row, Column, Color int }{2, 7, 10},
}

type Rules struct {
	DiscardsToBag, UnfinishedReturn, FloorForced, SpecialFactories bool
	MaxRounds                                                      int
	Layout                                                         *Layout
	Text                                                           string // as a position has it
}

type Phase int

const (
	Deal Phase = iota
	Draft
	Tiling
	Over
	Splitting
)

// Board is one seat's. Change its lines and wall only with SetLine and SetWall,
// which keep the sets right.
type Board struct {
	Score                   int
	FloorSpaces             int // the marker counts too
	Floor                   Tiles
	LineColor, LineCount    [5]uint8
	Rows, Columns           [5]Set      // the spaces that hold a tile
	ColorRows, ColorColumns [5]Set      // where a color stands
	Accepts                 [5]Set      // the lines that take a color
	Wall                    [5][5]uint8 // the colors, where Rows has a tile
}

// Room is the number of free spaces of a line. The floor has none.
func (b *Board) Room(line int) int {
	if line == Floor {
		return 0
	}
	return line + 1 - int(b.LineCount[line])
}

func (b *Board) SetLine(line, color, count int) {
	b.LineColor[line], b.LineCount[line] = uint8(color), uint8(count)
	bit := Set(1) << line
	for c := range b.Accepts {
		b.Accepts[c] &^= bit
		if count == 0 {
			b.Accepts[c] |= bit &^ b.ColorRows[c]
		}
	}
	if count > 0 && count <= line {
		b.Accepts[color] |= bit
	}
}

// SetWall puts a tile on the wall. Call SetLine for this row afterwards.
func (b *Board) SetWall(row, column, color int) {
	b.Wall[row][column] = uint8(color)
	b.Rows[row] |= 1 << column
	b.Columns[column] |= 1 << row
	b.ColorRows[color] |= 1 << row
	b.ColorColumns[color] |= 1 << column
}

// Points is what a tile would score on this space.
func (b *Board) Points(layout *Layout, row, column int) int {
	across, down := b.Rows[row].run(column), b.Columns[column].run(row)
	if across == 1 || down == 1 {
		down--
	}
	return (across + down) * (1 + layout.ExtraTimes[row][column])
}

func (b *Board) Bonus(layout *Layout) int {
	each := layout.Bonuses
	return each.Row*complete(&b.Rows) + each.Column*complete(&b.Columns) +
		each.Color*complete(&b.ColorRows)
}

func complete(sets *[5]Set) (count int) {
	for _, set := range sets {
		if set == 31 {
			count++
		}
	}
	return count
}

type Game struct {
	Rules                  Rules
	Players, Round, ToMove int
	Starter                int // of the next round
	Phase                  Phase
	MarkerInCenter         bool
	Sources                [10]Tiles // the factories, then Center. Fill them with AddTiles
	Holders                [5]Set    // the sources that hold a color
	Bag, Lid               Tiles
	Boards                 [4]Board
	Specials               [10]uint8 // each source's kind in this round
	ShieldHolder           int       // a seat, or None
	OnShield               int       // a color, Marker or None
}

// NewGame is a game before its first deal.
func NewGame(players int, rules Rules) Game {
	game := Game{Rules: rules, Players: players, Round: 1, MarkerInCenter: true}
	game.ShieldHolder, game.OnShield = None, None
	game.Bag = Tiles{20, 20, 20, 20, 20}
	for seat := range game.Boards {
		game.Boards[seat].Accepts = [5]Set{31, 31, 31, 31, 31}
	}
	return game
}

func (g *Game) Factories() int { return 2*g.Players + 1 }

// LegalMoves is empty while the game waits for a deal, or is over.
func (g *Game) LegalMoves() (moves []Move) {
	if g.Phase == Splitting {
		return g.sends()
	}
	if g.Phase == Tiling {
		line := g.lineToPlace()
		for _, column := range g.openColumns(line).Members() {
			moves = append(moves, Place(line, int(column)))
		}
	}
	for source, tiles := range g.Sources {
		for color, count := range tiles {
			if count == 0 {
				continue
			}
			for _, line := range g.destinations(color).Members() {
				moves = append(moves, Take(source, color, int(line)))
			}
		}
	}
	return moves
}

// Play makes a legal move, and scores the round if the move ends it. It does not deal.
func (g *Game) Play(move Move) {
	if move.IsPlacement() {
		g.tile(move.Line, move.Column)
		g.tileWalls()
		return
	}
	if move.IsSend() {
		g.send(move)
	} else {
		g.take(move)
	}
	if g.Phase == Splitting {
		return // the same seat moves again
	}
	g.nextSeat()
	if g.Holders == [5]Set{} {
		g.ToMove = g.Starter
		g.tileWalls()
	}
}

// Deal fills the factories at random, in the phase Deal.
func (g *Game) Deal(random *Random) {
	left := g.Bag.Total()
	for tile := 0; tile < 4*g.Factories(); tile++ {
		if left == 0 {
			g.Bag, g.Lid = g.Lid, g.Bag
			if left = g.Bag.Total(); left == 0 {
				break
			}
		}
		color := random.weighted(&g.Bag, left)
		left--
		g.Bag[color]--
		g.AddTiles(tile/4, color, 1)
	}
	if g.Rules.SpecialFactories {
		g.dealSpecials(random)
	}
	g.Phase = Draft
}

// SetUp lets the special factories act on the tiles as they were drawn.
func (g *Game) SetUp(extraColor int) {
	for factory, kind := range g.Specials {
		if kind == Extra && extraColor != None {
			g.AddTiles(factory, extraColor, 1)
		} else if color := int(kind) - Pull; 0 <= color && color < 5 {
			for _, from := range g.neighbors(factory) {
				g.slide(from, factory, color, min(g.Sources[from][color], 1))
			}
		}
	}
}

// RandomMove makes each legal move as likely as any other.
func (g *Game) RandomMove(random *Random) Move {
	if g.Phase == Tiling {
		line := g.lineToPlace()
		return Place(line, random.oneOf(g.openColumns(line)))
	}
	if g.Phase == Splitting {
		return g.sends()[random.Below(2)]
	}
	var moves Tiles // how many moves take each color
	for color := range moves {
		moves[color] = uint8(len(g.Holders[color].Members()) * len(g.destinations(color).Members()))
	}
	color := random.weighted(&moves, moves.Total())
	return Take(random.oneOf(g.Holders[color]), color, random.oneOf(g.destinations(color)))
}

// Playout plays to the end with random moves and deals, and returns the number of moves.
func (g *Game) Playout(random *Random) (moves int) {
	for ; g.Phase != Over; moves++ {
		if g.Phase == Deal {
			g.Deal(random)
		}
		g.Play(g.RandomMove(random))
	}
	return moves
}

// Lead is a seat's score less that of its best rival.
func (g *Game) Lead(seat int) int {
	best := 0
	for rival := 0; rival < g.Players; rival++ {
		if rival != seat {
			best = max(best, g.Boards[rival].Score)
		}
	}
	return g.Boards[seat].Score - best
}

// Wins says whether a seat wins or shares the win, in a game that is over.
func (g *Game) Wins(seat int) bool {
	rank := func(seat int) int { return g.Boards[seat].Score*6 + complete(&g.Boards[seat].Rows) }
	for rival := 0; rival < g.Players; rival++ {
		if rank(rival) > rank(seat) {
			return false
		}
	}
	return true
}

func (g *Game) HasCompleteRow() bool {
	for seat := 0; seat < g.Players; seat++ {
		if complete(&g.Boards[seat].Rows) > 0 {
			return true
		}
	}
	return false
}

func (g *Game) AddTiles(source, color int, count uint8) {
	g.Sources[source][color] += count
	g.Holders[color] |= min(Set(count), 1) << source
}

func (g *Game) nextSeat() {
	if g.ToMove++; g.ToMove == g.Players {
		g.ToMove = 0
	}
}

// destinations are the lines, and Floor, to which the seat to move may take a color.
func (g *Game) destinations(color int) Set {
	lines := g.Boards[g.ToMove].Accepts[color]
	if g.Rules.FloorForced && lines != 0 {
		return lines
	}
	return lines | 1<<Floor
}

func (g *Game) lineToPlace() (line int) {
	for g.Boards[g.ToMove].Room(line) > 0 {
		line++
	}
	return line
}

// openColumns are those that can take a full line's tile.
func (g *Game) openColumns(line int) Set {
	board := &g.Boards[g.ToMove]
	color := int(board.LineColor[line])
	return g.Rules.Layout.Columns[line][color] &^ (board.Rows[line] | board.ColorColumns[color])
}

// find gives the factory of this kind, or None.
func (g *Game) find(kind uint8) int { return slices.Index(g.Specials[:], kind) }

// neighbors are those in the ring, lower first. A shield that somebody holds has left it.
func (g *Game) neighbors(factory int) [2]int {
	next := func(step int) int {
		at := (factory + step) % g.Factories()
		if g.ShieldHolder != None && g.Specials[at] == Shield {
			return (at + step) % g.Factories()
		}
		return at
	}
	one, other := next(1), next(g.Factories()-1)
	return [2]int{min(one, other), max(one, other)}
}

func (g *Game) slide(from, to, color int, count uint8) {
	if g.Sources[from][color] -= count; g.Sources[from][color] == 0 {
		g.Holders[color] &^= 1 << from
	}
	g.AddTiles(to, color, count)
}

func (g *Game) dealSpecials(random *Random) {
	for placed := 0; placed < g.Players; {
		kind, factory := uint8(1+random.Below(9)), random.Below(g.Factories())
		if g.Specials[factory] == Ordinary && g.find(kind) == None {
			g.Specials[factory] = kind
			placed++
		}
	}
	color := None
	if g.find(Extra) != None && g.Bag.Total()+g.Lid.Total() > 0 {
		if g.Bag.Total() == 0 {
			g.Bag, g.Lid = g.Lid, g.Bag
		}
		color = random.weighted(&g.Bag, g.Bag.Total())
		g.Bag[color]--
	}
	g.SetUp(color)
}

// sends move the first color that is left on the split factory to one of its two neighbors.
func (g *Game) sends() []Move {
	split, color := g.find(Split), 0
	for g.Sources[split][color] == 0 {
		color++
	}
	neighbors := g.neighbors(split)
	return []Move{Send(color, neighbors[0]), Send(color, neighbors[1])}
}

func (g *Game) send(move Move) {
	split := g.find(Split)
	g.slide(split, move.Source, move.Color, g.Sources[split][move.Color])
	if g.Sources[split].Total() == 0 {
		g.Phase = Draft
	}
}

// catches says whether the shield catches a falling piece of the seat to move.
func (g *Game) catches(piece int) bool {
	if g.ShieldHolder != g.ToMove || g.OnShield != None {
		return false
	}
	g.OnShield = piece
	return true
}

func (g *Game) take(move Move) {
	board, source := &g.Boards[g.ToMove], &g.Sources[move.Source]
	taken := int(source[move.Color])
	source[move.Color] = 0
	if kind := g.Specials[move.Source]; kind == Keep || kind == Split {
		g.Holders[move.Color] &^= 1 << move.Source
		if kind == Split && source.Total() > 0 {
			g.Phase = Splitting
		}
	} else {
		for color := range source {
			count := source[color]
			source[color] = 0
			g.Holders[color] &^= 1 << move.Source
			g.AddTiles(Center, color, count)
		}
		if kind == Shield {
			g.ShieldHolder = g.ToMove
		}
	}
	if g.MarkerInCenter && move.Source == Center {
		g.MarkerInCenter, g.Starter = false, g.ToMove
		if !g.catches(Marker) {
			board.FloorSpaces = min(board.FloorSpaces+1, 7)
		}
	}
	placed := min(taken, board.Room(move.Line))
	if placed > 0 {
		board.SetLine(move.Line, move.Color, int(board.LineCount[move.Line])+placed)
	}
	g.drop(move.Color, taken-placed)
}

func (g *Game) drop(color, count int) {
	board := &g.Boards[g.ToMove]
	if g.ShieldHolder == g.ToMove && count > 0 && g.catches(color) {
		count--
	}
	fitting := min(count, 7-board.FloorSpaces)
	board.Floor[color] += uint8(fitting)
	board.FloorSpaces += fitting
	g.discard(color, count-fitting)
}

func (g *Game) discard(color, count int) {
	if g.Rules.DiscardsToBag {
		g.Bag[color] += uint8(count)
	} else {
		g.Lid[color] += uint8(count)
	}
}

func (g *Game) tile(line, column int) {
	board := &g.Boards[g.ToMove]
	color := int(board.LineColor[line])
	board.Score += board.Points(g.Rules.Layout, line, column)
	board.SetWall(line, column, color)
	board.SetLine(line, 0, 0)
	g.discard(color, line)
}

// tileWalls tiles each wall from ToMove on. It stops at each choice of a column.
func (g *Game) tileWalls() {
	for {
		board := &g.Boards[g.ToMove]
		for line := 0; line < 5; line++ {
			if board.Room(line) > 0 {
				continue
			}
			if columns := g.openColumns(line); columns == 0 {
				g.drop(int(board.LineColor[line]), line+1)
				board.SetLine(line, 0, 0)
			} else if g.Rules.Layout.ChoosesColumns {
				g.Phase = Tiling
				return
			} else {
				g.tile(line, int(columns.Members()[0]))
			}
		}
		if g.nextSeat(); g.ToMove == g.Starter {
			g.endRound()
			return
		}
	}
}

func (g *Game) endRound() {
	for seat := 0; seat < g.Players; seat++ {
		board := &g.Boards[seat]
		board.Score = max(0, board.Score-g.Rules.Layout.FloorCosts[board.FloorSpaces])
		for color, count := range board.Floor {
			g.discard(color, int(count))
		}
		board.Floor, board.FloorSpaces = Tiles{}, 0
		if !g.Rules.UnfinishedReturn {
			continue
		}
		for line := 0; line < 5; line++ {
			g.discard(int(board.LineColor[line]), int(board.LineCount[line]))
			board.SetLine(line, 0, 0)
		}
	}
	if g.OnShield != None && g.OnShield != Marker {
		g.discard(g.OnShield, 1)
	}
	g.Specials, g.ShieldHolder, g.OnShield = [10]uint8{}, None, None
	g.MarkerInCenter = true
	if g.HasCompleteRow() || g.Bag.Total()+g.Lid.Total() == 0 || g.Round >= g.Rules.MaxRounds {
		g.Phase = Over
		for seat := 0; seat < g.Players; seat++ {
			g.Boards[seat].Score += g.Boards[seat].Bonus(g.Rules.Layout)
		}
	} else {
		g.Phase = Deal
		g.Round++
	}
}
