package azul

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"

	"example.com/azul-arena/clients/go/azulv1"
)

// letters holds each color's letter at the color's number.
const letters = "?BYRKW"

var moveForm = regexp.MustCompile(`^([1-9C][BYRKW][1-5F]|[1-5]@[1-5]|[BYRKW]>[1-9])$`)

// ParseMove reads notation such as 3R2, CKF, 2@4 or R>1, in any letter case and ignoring spaces.
func ParseMove(text string) (*azulv1.Move, error) {
	word := strings.ToUpper(strings.Join(strings.Fields(text), ""))
	if !moveForm.MatchString(word) {
		return nil, &Error{
			Reason:  azulv1.ErrorReason_ERROR_REASON_MALFORMED_MOVE,
			Code:    codes.InvalidArgument,
			Message: fmt.Sprintf("%.20q is not a move such as 3R2, CKF, 2@4 or R>1", text),
		}
	}
	first, last := int32(word[0]-'0'), int32(word[2]-'0')
	if word[1] == '@' {
		return &azulv1.Move{Kind: &azulv1.Move_Place{Place: &azulv1.Place{Line: first, Column: last}}}, nil
	}
	if word[1] == '>' {
		send := &azulv1.Send{Color: azulv1.Color(strings.IndexByte(letters, word[0])), Factory: last}
		return &azulv1.Move{Kind: &azulv1.Move_Send{Send: send}}, nil
	}
	take := &azulv1.Take{
		Source:      &azulv1.Take_Factory{Factory: first},
		Color:       azulv1.Color(strings.IndexByte(letters, word[1])),
		Destination: &azulv1.Take_Line{Line: last},
	}
	if word[0] == 'C' {
		take.Source = &azulv1.Take_Center{Center: true}
	}
	if word[2] == 'F' {
		take.Destination = &azulv1.Take_Floor{Floor: true}
	}
	return &azulv1.Move{Kind: &azulv1.Move_Take{Take: take}}, nil
}

// FormatMove writes a move in notation.
func FormatMove(move *azulv1.Move) string {
	if place := move.GetPlace(); place != nil {
		return fmt.Sprintf("%d@%d", place.Line, place.Column)
	}
	if send := move.GetSend(); send != nil {
		return fmt.Sprintf("%s>%d", letterOf(send.Color), send.Factory)
	}
	take := move.GetTake()
	source, destination := strconv.Itoa(int(take.GetFactory())), strconv.Itoa(int(take.GetLine()))
	if take.GetCenter() {
		source = "C"
	}
	if take.GetFloor() {
		destination = "F"
	}
	return source + letterOf(take.GetColor()) + destination
}

func letterOf(color azulv1.Color) string {
	if 0 < color && int(color) < len(letters) {
		return letters[color : color+1]
	}
	return "?"
}
