// Makes the calls that `read` names with one entry point of the TypeScript client.

export async function drive(azul, read, write, readCertificate) {
  const say = (...words) => write(words.join("\t").replaceAll("\n", "\t"));
  const bot = async (turn, start) => {
    await say("turn", turn.number, start.rngSeed, ...turn.legalMoves.map(azul.formatMove));
    return read();
  };
  let client;
  const commands = {
    connect(address, apiKey, ca, seconds) {
      const tls = ca === "system" || (ca !== "" && { ca: readCertificate(ca) });
      client?.close();
      client = new azul.Client(address, { apiKey, tls, retrySeconds: Number(seconds) });
    },
    notation: (text) => [azul.formatMove(azul.parseMove(text))],
    async create(seed, creatorToken) {
      const created = await client.createMatch({ seed: BigInt(seed), creatorToken });
      return [created.match.id, created.creatorToken];
    },
    async join(id, name, wish, invitation) {
      const seat = await client.join(id, name, {
        seat: wish ? Number(wish) : undefined,
        invitation,
      });
      return [seat.index, seat.token];
    },
    async get(id, token) {
      const match = await client.withToken(token).getMatch(id);
      return [match.turn, ...match.legalMoves.map(azul.formatMove)];
    },
    record: async (id, token) => [await client.withToken(token).getRecord(id)],
    submit: async (id, token, move, turn) => [
      (await client.seat(id, token, 0).submit(move, Number(turn))).number,
    ],
    resign: (id, token) => client.seat(id, token, 0).resign(),
    async watch(id, token, after, last) {
      for await (const { event, state } of client.withToken(token).watch(id, Number(after))) {
        await say("event", event.number, state.position);
        if (event.number === Number(last)) break;
      }
    },
    play: async (id, token, seat) => (await client.seat(id, token, Number(seat)).play(bot)).scores,
    tournament: (token) => client.playTournament(token, bot),
    async stub(matchId) {
      try {
        return [(await client.testing.dropStreams({ matchId })).dropped];
      } catch (error) {
        throw azul.AzulError.from(error);
      }
    },
  };
  for (let line = await read(); line !== undefined; line = await read()) {
    const [command, ...words] = line.split("\t");
    try {
      await say("ok", ...((await commands[command](...words)) ?? []));
    } catch (error) {
      if (!(error instanceof azul.AzulError)) throw error;
      await say("error", error.code, error.reason, error.message);
    }
  }
}
