import pytest

from azul_bots.llm.replies import move_in


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("3R2", "3R2"),
        ("1B1 is tempting, but I play **cyf**.", "CYF"),
        ('```json\n{"move": "5K4"}\n```', "5K4"),
        ("Final answer: _2W3_", "2W3"),
        ("3R2 <think>or 1B1?</think>", "3R2"),
        ("３Ｒ２", "3R2"),
        ("My move: 3 R 2", "3R2"),
        ("C-B->F", "CBF"),
        ("4Y1, which beats 2 B 3", "4Y1"),
        ("I place it: 2 @ 4", "2@4"),
        ("Then r>1.", "R>1"),
        ("I take the red tiles from factory 3 and put them on line 2.", "3R2"),
        ("From the centre, black, to the floor", "CKF"),
        ("I have 13B12 ideas and R2D2.", None),
        ("", None),
    ],
)
def test_the_last_move_of_a_reply_is_read_in_any_usual_form(reply, move):
    assert move_in(reply) == move
