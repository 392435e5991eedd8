// Joins the match that its argument names, or else plays the server's random bot.

import { type Bot, Client, type Move } from "@azul-arena/client";

/** Takes the move that puts the most tiles on a line and the fewest on the floor. */
const choose: Bot = ({ state, seat, legalMoves }) => {
  const worth = ({ kind }: Move) => {
    if (kind.case !== "take") return 0; // A choice of column on the gray wall.
    const { source, color, destination } = kind.value;
    const tiles =
      source.case === "factory" ? state.factories[source.value - 1]?.tiles : state.center;
    const taken = tiles?.filter((tile) => tile === color).length ?? 0;
    const line = destination.case === "line" ? destination.value : 0;
    const room = line - (state.boards[seat]?.lines[line - 1]?.count ?? 0);
    const fit = Math.min(taken, room);
    return 2 * fit - 3 * (taken - fit) - (room - fit);
  };
  return legalMoves.reduce((best, move) => (worth(move) > worth(best) ? move : best));
};

const client = new Client();
const matchId =
  process.argv[2] ?? (await client.createMatch({ seats: [{}, { bot: "random" }] })).match.id;
const seat = await client.join(matchId, "TypeScript");
const result = await seat.play(choose);
console.log(`Scored ${result.scores[seat.index]} in seat ${seat.index + 1}`);
client.close();
