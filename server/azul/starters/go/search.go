// A Monte Carlo search: it finishes the game at random many times, and plays the move after which
// it ended furthest ahead. Promising moves get more of the playouts (the rule is called UCB1).

package main

import (
	"fmt"
	"math"
	"time"
)

const (
	mostPlayouts = 10_000 // a move. If the clock allows them all, games repeat
	clockShare   = 0.5    // the rest is for a busy machine
)

func search(turn *Turn) Answer {
	began, curiosity := time.Now(), options["c"]
	moves := turn.Game.LegalMoves()
	tries, leads := make([]float64, len(moves)), make([]float64, len(moves))

	// The move with the best mean lead, plus `doubt` for one that was tried only once.
	bestMove := func(doubt float64) int {
		best, most := 0, math.Inf(-1)
		for i := 0; i < len(moves) && tries[i] > 0; i++ {
			if promise := leads[i]/tries[i] + doubt/math.Sqrt(tries[i]); promise > most {
				best, most = i, promise
			}
		}
		return best
	}

	playouts := 0
	for {
		i := playouts
		if playouts >= len(moves) {
			i = bestMove(curiosity * math.Sqrt(math.Log(float64(playouts))))
		}
		game := turn.Game
		game.Play(moves[i])
		game.Playout(turn.Random)
		tries[i]++
		leads[i] += float64(game.Lead(turn.Game.ToMove))
		playouts++
		if playouts == mostPlayouts || time.Since(began).Seconds() >= turn.Seconds*clockShare {
			break
		}
	}
	best := bestMove(-curiosity)
	value := leads[best] / tries[best]
	return Answer{Move: moves[best], Value: &value, Note: fmt.Sprint(playouts, " playouts")}
}
