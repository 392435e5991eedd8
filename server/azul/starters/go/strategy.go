package main

// choose plays the move that looks best on its own.
func choose(turn *Turn) Move {
	best := turn.LegalMoves[0]
	for _, move := range turn.LegalMoves {
		if worth(turn, move) > worth(turn, best) {
			best = move
		}
	}
	return best
}

// IMPROVE ME. Ideas: points on the wall, the bonuses, what a move leaves for the next seat.
func worth(turn *Turn, move Move) int {
	take := move.Take
	if take == nil { // a choice of column, on the gray wall only
		return 0
	}
	source := turn.State.Center
	if !take.Center {
		source = turn.State.Factories[take.Factory-1].Tiles
	}
	taken, room := 0, 0
	for _, tile := range source {
		if tile == take.Color {
			taken++
		}
	}
	if !take.Floor {
		room = take.Line - turn.State.Boards[turn.Seat].Lines[take.Line-1].Count
	}
	placed := min(taken, room)
	value := 2*placed - 3*(taken-placed)
	if room > 0 && placed == room {
		value += 3
	}
	return value
}
