import azul


class Bot:
    def __init__(self, api_key: str = "") -> None:
        pass

    def choose(self, turn: azul.Turn) -> azul.Answer:
        return azul.Answer(turn.game.legal_moves()[0], note=f"turn {turn.number}")


@azul.hookimpl
def azul_bots() -> dict[str, type[Bot]]:
    return {"first": Bot}
