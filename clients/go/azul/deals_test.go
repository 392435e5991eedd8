package azul_test

// Checks a game's deals by the method of docs/playing/records.md, with none of the server's code.

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"testing"

	"example.com/azul-arena/clients/go/azultest"
	"example.com/azul-arena/clients/go/azulv1"
)

// words returns a round's stream of 32-bit words.
func words(secret []byte, round int32) func() uint64 {
	var block uint32
	var left []byte
	return func() uint64 {
		if len(left) == 0 {
			text := binary.BigEndian.AppendUint32(append([]byte("azul/deal"), secret...), uint32(round))
			sum := sha256.Sum256(binary.BigEndian.AppendUint32(text, block))
			block, left = block+1, sum[:]
		}
		word := binary.BigEndian.Uint32(left)
		left = left[4:]
		return uint64(word)
	}
}

func linedUp(counts *azulv1.TileCounts) (tiles []azulv1.Color) {
	for i, count := range []int32{counts.GetBlue(), counts.GetYellow(), counts.GetRed(), counts.GetBlack(), counts.GetWhite()} {
		tiles = append(tiles, slices.Repeat([]azulv1.Color{azulv1.Color(i + 1)}, int(count))...)
	}
	return tiles
}

func deal(secret []byte, round int32, before *azulv1.GameState) [][]azulv1.Color {
	next, bag, lid := words(secret, round), linedUp(before.Bag), linedUp(before.Lid)
	factories := make([][]azulv1.Color, len(before.Factories))
	for i := range 4 * len(factories) {
		if len(bag) == 0 {
			bag, lid = lid, nil
		}
		n := uint64(len(bag))
		if n == 0 {
			break
		}
		word := next()
		for word >= 1<<32-(1<<32)%n {
			word = next()
		}
		place := int(word % n)
		factories[i/4] = append(factories[i/4], bag[place])
		slices.Sort(factories[i/4])
		bag = slices.Delete(bag, place, place+1)
	}
	return factories
}

func TestEveryDealFollowsFromTheRevealedSecret(t *testing.T) {
	ctx, client := t.Context(), azultest.StartServer(t).Client
	// Four seats empty the bag in the third round, so the lid is poured too.
	seats := slices.Repeat([]*azulv1.SeatPlan{{Bot: "random"}}, 4)
	created, err := client.CreateMatch(ctx, &azulv1.CreateMatchRequest{Seats: seats})
	if err != nil {
		t.Fatal(err)
	}
	var frames []*azulv1.WatchMatchResponse
	for frame, err := range client.Watch(ctx, created.Match.Id, 0) {
		if err != nil {
			t.Fatal(err)
		}
		frames = append(frames, frame)
	}

	secret, _ := hex.DecodeString(frames[len(frames)-1].Event.GetEnded().GetSecret())
	if hash := sha256.Sum256(secret); hex.EncodeToString(hash[:]) != created.Match.SecretHash {
		t.Fatalf("the secret %x does not have the hash that was published", secret)
	}
	rounds, refilled := 0, false
	for i, frame := range frames {
		dealt := frame.Event.GetDealt()
		if dealt == nil {
			continue
		}
		rounds, refilled = rounds+1, refilled || dealt.BagRefilled
		want := deal(secret, dealt.Round, frames[i-1].State)
		same := func(got *azulv1.Factory, want []azulv1.Color) bool { return slices.Equal(got.Tiles, want) }
		if !slices.EqualFunc(dealt.Factories, want, same) {
			t.Errorf("secret %x, round %d: dealt %v, want %v", secret, dealt.Round, dealt.Factories, want)
		}
	}
	if rounds < 5 || !refilled {
		t.Errorf("checked only %d rounds; the lid was poured: %v", rounds, refilled)
	}
}
