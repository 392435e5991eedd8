"""What a move costs the blocking Python client and TypeScript's: python bench/clients.py CHECKOUT

CHECKOUT is another checkout to compare with, such as that of the last release. Both need their
.venv, and `npm ci` in clients/typescript. Each client plays random moves against the server's
random bot. The figure is the client's CPU time for each of its own moves, set-up included.
"""

import argparse
import subprocess
from pathlib import Path
from statistics import median

from azul.testing import ServerProcess

HERE = Path(__file__).resolve().parent.parent
RUNS, WARM_UP, GAMES = 5, 30, 40

PYTHON = f"""
import random, sys, time
from azul_client import Client

def choose(turn):
    global moves
    moves += 1
    return random.choice(turn.legal_moves)

with Client(sys.argv[1]) as client:
    for games in ({WARM_UP}, {GAMES}):
        moves, began = 0, time.process_time()
        for _ in range(games):
            client.join(client.create_match(2, bots=[None, "random"]).id, "Ada").play(choose)
print((time.process_time() - began) * 1e6 / moves)
"""
TYPESCRIPT = f"""
import {{ Client }} from "@azul-arena/client";

const client = new Client(process.argv[1]);
let moves, began;
const choose = ({{ legalMoves }}) => {{
  moves++;
  return legalMoves[Math.floor(Math.random() * legalMoves.length)];
}};
for (const games of [{WARM_UP}, {GAMES}]) {{
  [moves, began] = [0, process.cpuUsage()];
  for (let game = 0; game < games; game++) {{
    const {{ match }} = await client.createMatch({{ seats: [{{}}, {{ bot: "random" }}] }});
    await (await client.join(match.id, "Ada")).play(choose);
  }}
}}
const {{ user, system }} = process.cpuUsage(began);
console.log((user + system) / moves);
client.close();
"""


def microseconds(checkout: Path, language: str, address: str) -> float:
    command = {
        "Python": [str(checkout / ".venv/bin/python"), "-c", PYTHON],
        "TypeScript": ["node", "--input-type=module", "-e", TYPESCRIPT],
    }[language]
    return float(subprocess.check_output([*command, address], cwd=checkout / "clients/typescript"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, metavar="CHECKOUT")
    other = parser.parse_args().checkout.resolve()
    with ServerProcess() as server:
        for language in ("Python", "TypeScript"):
            pairs = [
                [microseconds(checkout, language, server.address) for checkout in (HERE, other)]
                for _ in range(RUNS)
            ]
            here, there = map(median, zip(*pairs, strict=True))
            share = median(ours / theirs for ours, theirs in pairs)
            print(f"{language}: {here:.0f} µs a move, {share:.2f} of the other's {there:.0f}")


if __name__ == "__main__":
    main()
