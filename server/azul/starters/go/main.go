// Talks to the referee: one JSON message a line. Print your own logs to stderr, as package log does.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
)

// Turn is all that a bot needs to choose. A seat counts from 0; factories, lines and columns from 1.
type Turn struct {
	Number, Seat int
	State        State
	LegalMoves   []Move
	Seconds      float64 // 0 without a clock
}

// Color is COLOR_BLUE, _YELLOW, _RED, _BLACK or _WHITE; COLOR_UNSPECIFIED is an empty space.
type Color string

type State struct {
	Round          int
	Factories      []struct{ Tiles []Color }
	Center         []Color
	MarkerInCenter bool
	Boards         []Board
	Bag, Lid       struct{ Blue, Yellow, Red, Black, White int }
	Position       string
}

type Board struct {
	Score int
	Lines []struct {
		Color Color
		Count int
	}
	Wall                   []struct{ Spaces []Color }
	Floor                  []Color
	HasMarker              bool
	FloorSpaces, FloorCost int
}

// Move is a Take, or on the gray wall a Place.
type Move struct {
	Take  *Take  `json:"take,omitempty"`
	Place *Place `json:"place,omitempty"`
}

type Take struct {
	Factory int   `json:"factory,omitempty"`
	Center  bool  `json:"center,omitempty"`
	Color   Color `json:"color"`
	Line    int   `json:"line,omitempty"`
	Floor   bool  `json:"floor,omitempty"`
}

type Place struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

func main() {
	type object = map[string]any
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var message struct {
			Start object
			Turn  *Turn
		}
		err := in.Decode(&message)
		if err == nil && message.Start != nil {
			// A new game: reset what you remember. It has your seat, the rules and a random seed.
			err = out.Encode(object{"ready": object{}})
		} else if turn := message.Turn; err == nil && turn != nil {
			err = out.Encode(object{"answer": object{"turn": turn.Number, "move": choose(turn)}})
		}
		if err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
	}
}
