// To look ahead, copy turn.Game and Play moves on the copy: see game.go.
// For an example, read search.go. To switch it on, have choose `return search(turn)`.

package main

import "fmt"

// Numbers that can be set without a rebuild, as in `azul duel .:fill=5 .`. Add your own.
var options = map[string]float64{
	"fill": 3, // what it is worth to fill a line
	"c":    8, // the search's curiosity, in points: what a move gains from being little tried
}

// choose plays the move that looks best on its own.
func choose(turn *Turn) Answer {
	moves := turn.Game.LegalMoves()
	best := moves[0]
	for _, move := range moves {
		if worth(&turn.Game, move) > worth(&turn.Game, best) {
			best = move
		}
	}
	return Answer{Move: best, Note: fmt.Sprint("worth ", worth(&turn.Game, best))}
}

// IMPROVE ME. Ideas: Board.Points, the bonuses, what a move leaves for the next seat.
func worth(game *Game, move Move) float64 {
	if move.IsPlacement() || move.IsSend() { // choices that only some variants have
		return 0
	}
	taken := int(game.Sources[move.Source][move.Color])
	room := game.Boards[game.ToMove].Room(move.Line)
	placed := min(taken, room)
	value := float64(2*placed - 3*(taken-placed))
	if room > 0 && placed == room {
		value += options["fill"]
	}
	return value
}
