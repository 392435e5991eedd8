// Is the simulator right (--vectors), and how fast is it (--bench)?

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"time"
)

type vector struct {
	Position string
	Moves    []struct{ Move, Position string }
	Counts   []int
	Layout   layoutMessage
	Deal     struct {
		Factories []string
		Position  string
	}
	Result struct {
		Scores, Winners []int
		Ending          string
	}
}

func expect(what string, found, right any) {
	if fmt.Sprint(found) != fmt.Sprint(right) {
		panic(fmt.Sprintf("%s\n  found    %v\n  expected %v", what, found, right))
	}
}

func after(game Game, move Move) *Game {
	game.Play(move)
	return &game
}

func sequences(game *Game, length int) (count int) {
	if length == 1 {
		return len(game.LegalMoves())
	}
	for _, move := range game.LegalMoves() {
		count += sequences(after(*game, move), length-1)
	}
	return count
}

// undealt is what all deals have in common: each factory's size, and the position with
// their tiles put back. With special factories, only their number and the sum of bag and lid are
// the same each time.
func undealt(game Game) string {
	var sizes []int
	for source, tiles := range game.Sources {
		sizes = append(sizes, tiles.Total())
		for color, count := range tiles {
			game.Bag[color] += count
		}
		game.Sources[source] = Tiles{}
	}
	if game.Rules.SpecialFactories {
		sizes = []int{strings.Count(game.writeFactories(), ":")}
		for color, count := range game.Lid {
			game.Bag[color] += count
		}
		game.Specials, game.Lid = [10]uint8{}, Tiles{}
	}
	return fmt.Sprint(sizes, " ", game.Position())
}

func (v *vector) checkDeal(game Game, random *Random) {
	right, given, extraColor := ReadPosition(v.Deal.Position, game.Rules.Layout), game, None
	for factory, word := range v.Deal.Factories {
		drawn, extra, hasExtra := strings.Cut(word, "+")
		given.readSource(factory, drawn)
		if hasExtra {
			extraColor = strings.Index(colors, extra)
		}
	}
	given.SetUp(extraColor)
	expect("the factories after a deal", given.writeFactories(), right.writeFactories())
	game.Deal(random)
	expect("a deal", undealt(game), undealt(right))
}

func (v *vector) checkMoves(game Game, random *Random) {
	moves := game.LegalMoves()
	var right []string
	for _, entry := range v.Moves {
		right = append(right, entry.Move)
	}
	expect("the legal moves", moves, right)
	for i, move := range moves {
		expect("after "+move.String(), after(game, move).Position(), v.Moves[i].Position)
		if drawn := game.RandomMove(random); !slices.Contains(moves, drawn) {
			expect("a random move", drawn, right)
		}
	}
}

func (v *vector) checkResult(game Game) {
	var scores, winners []int
	for seat := 0; seat < game.Players; seat++ {
		scores = append(scores, game.Boards[seat].Score)
		if game.Wins(seat) {
			winners = append(winners, seat)
		}
	}
	expect("the scores", scores, v.Result.Scores)
	expect("the winners", winners, v.Result.Winners)
	ending := "round_limit"
	if game.HasCompleteRow() {
		ending = "row_completed"
	} else if game.Bag.Total()+game.Lid.Total() == 0 {
		ending = "no_tiles"
	}
	expect("the ending", ending, v.Result.Ending)
}

// check returns what went wrong, or nil.
func (v *vector) check(random *Random) (problem any) {
	defer func() { problem = recover() }()
	game := ReadPosition(v.Position, v.Layout.read())
	expect("the position", game.Position(), v.Position)
	v.checkMoves(game, random)
	for i, count := range v.Counts {
		expect(fmt.Sprint("the sequences of length ", i+1), sequences(&game, i+1), count)
	}
	switch game.Phase {
	case Over:
		v.checkResult(game)
	case Deal:
		v.checkDeal(game, random)
	}
	return nil
}

// checkVectors reads the lines of `azul vectors`, and exits at the first that differs.
func checkVectors() {
	in, random := json.NewDecoder(os.Stdin), Random(1)
	for checked := 0; ; checked++ {
		var v vector
		if err := in.Decode(&v); err == io.EOF {
			fmt.Println(checked, "vectors agree")
			return
		} else if err != nil {
			log.Fatalf("Vector %d can't be read: %v", checked+1, err)
		}
		if problem := v.check(&random); problem != nil {
			log.Fatalf("Vector %d differs: %v\n  in %s", checked+1, problem, v.Position)
		}
	}
}

func bench(games int) {
	start, random := NewGame(2, readRules("official", &UsualLayout)), Random(1)
	var moves, points float64
	began := time.Now()
	for i := 0; i < games; i++ {
		game := start
		moves += float64(game.Playout(&random))
		points += float64(game.Boards[0].Score + game.Boards[1].Score)
	}
	fmt.Printf(`{"moves_per_s": %.0f, "mean_moves": %.2f, "mean_score": %.3f}`+"\n",
		moves/time.Since(began).Seconds(), moves/float64(games), points/float64(games)/2)
}
