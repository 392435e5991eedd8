// To look ahead, copy turn.Game and Play moves on the copy: see game.go.
// For an example, read search.go. To switch it on, have choose `return search(turn)`.

package main

import "fmt"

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
func worth(game *Game, move Move) int {
	if move.IsPlacement() { // a choice of column, on the gray wall only
		return 0
	}
	taken := int(game.Sources[move.Source][move.Color])
	room := game.Boards[game.ToMove].Room(move.Line)
	placed := min(taken, room)
	value := 2*placed - 3*(taken-placed)
	if room > 0 && placed == room {
		value += 3
	}
	return value
}
