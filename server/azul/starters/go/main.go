// Talks to the referee: one JSON message a line. Print your own logs to stderr, with package log.
package main

import (
	"encoding/json"
	"io"
	"log"
	"math"
	"os"
	"strconv"
	"strings"
)

type Turn struct {
	Game    Game    // your seat is Game.ToMove
	Seconds float64 // the referee's limit for this move, or infinity. Leave a margin
	Random  *Random // seeded for this game and seat, so that games repeat
}

// Answer may carry a value and a note, which only you see: try `azul match . greedy --verbose`.
type Answer struct {
	Move  Move
	Value *float64 // the final lead in points that you expect
	Note  string
}

type message struct {
	Start *struct {
		RngSeed uint64 `json:",string"`
		Layout  layoutMessage
	}
	Turn *struct {
		Number  int
		Seconds *float64
		State   struct{ Position string }
	}
}

func play(strategy func(*Turn) Answer) error {
	type object = map[string]any
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	random, layout := Random(0), &UsualLayout
	for {
		var said message
		err := in.Decode(&said)
		if err == nil && said.Start != nil {
			// A new game: reset what you remember.
			random, layout = Random(said.Start.RngSeed), said.Start.Layout.read()
			understands := []string{"layout", "special_factories"}
			err = out.Encode(object{"ready": object{"understands": understands}})
		} else if err == nil && said.Turn != nil {
			turn := Turn{ReadPosition(said.Turn.State.Position, layout), math.Inf(1), &random}
			if said.Turn.Seconds != nil {
				turn.Seconds = *said.Turn.Seconds
			}
			answer := strategy(&turn)
			reply := object{"turn": said.Turn.Number, "move": answer.Move.String(), "note": answer.Note}
			if value := answer.Value; value != nil && !math.IsNaN(*value) && !math.IsInf(*value, 0) {
				reply["value"] = *value
			}
			err = out.Encode(object{"answer": reply})
		}
		if err != nil {
			return err
		}
	}
}

// readArguments sets the options from arguments such as c=1.4, and returns the flag, if any.
func readArguments() (flag string) {
	for _, word := range os.Args[1:] {
		name, text, _ := strings.Cut(word, "=")
		value, err := strconv.ParseFloat(text, 64)
		if _, known := options[name]; known && err == nil {
			options[name] = value
		} else if strings.HasPrefix(word, "-") {
			flag = word
		} else {
			log.Print(word, " is not NAME=NUMBER for one of the options in strategy.go.")
			os.Exit(2)
		}
	}
	return flag
}

func main() {
	log.SetFlags(0)
	strategy := choose
	switch readArguments() {
	case "":
	case "--search":
		strategy = search
	case "--vectors":
		checkVectors()
		return
	case "--bench":
		bench(200_000)
		return
	default:
		log.Print("The flags are --search, --vectors and --bench.")
		os.Exit(2)
	}
	if err := play(strategy); err != io.EOF {
		log.Fatal(err)
	}
}
