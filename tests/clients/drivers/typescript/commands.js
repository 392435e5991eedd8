// Makes the calls that `read` names with one entry point of the TypeScript client.

export async function drive(azul, read, write, readCertificate) {
  const say = (...words) => write(words.join("\t").replaceAll("\n", "\t"));
  const bot = async (turn, start) => {
    await say("turn", turn.number, start.rngSeed, ...turn.legalMoves.map(azul.formatMove));
    return read();
  };
  let client;
  let intercepted;
  const note = (next) => (request) => {
    intercepted.push(request.method.name);
    return next(request);
  };
  const commands = {
    connect(address, apiKey, ca, seconds) {
      const tls = ca === "system" || (ca !== "" && { ca: readCertificate(ca) });
      client?.close();
      intercepted = [];
      const retrySeconds = Number(seconds);
      client = new azul.Client(address, { apiKey, tls, retrySeconds, interceptors: [note] });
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
    "noting-tournament": (token, note) =>
      client.playTournamentWithNotes(token, async (turn, start) => ({
        move: await bot(turn, start),
        value: 1.5,
        note,
      })),
    async stub(matchId) {
      try {
        return [(await client.testing.dropStreams({ matchId })).dropped];
      } catch (error) {
        throw azul.AzulError.from(error);
      }
    },
    async replay(value) {
      return [(await client.matches.replay({ source: { case: "matchId", value } })).frames.length];
    },
    intercepted: () => intercepted,
    async evaluate(position, move) {
      const { nextState, legalMoves } = await client.evaluate(position, move || undefined);
      return [nextState?.position, ...legalMoves.map(azul.formatMove)];
    },
    async list(token, club, playerId) {
      const filters = { labels: { club }, playerId, toMove: true };
      return (await client.withToken(token).listMatches(filters)).matches.map(({ id }) => id);
    },
    async "take-back"(matchId, token, moves) {
      return [(await client.withToken(token).takeBack({ matchId, moves: Number(moves) })).number];
    },
    async reassign(matchId, token, seat, to) {
      const request = { matchId, seat: Number(seat) };
      if (to)
        request.holder = to === "open" ? { case: to, value: true } : { case: "bot", value: to };
      const done = await client.withToken(token).reassignSeat(request);
      return [done.event.number, done.token, done.invitation];
    },
    pause: (id, token) => client.withToken(token).pauseMatch(id),
    resume: (id, token) => client.withToken(token).resumeMatch(id),
    abort: (id, token) => client.withToken(token).abortMatch(id),
    delete: (id, token) => client.withToken(token).deleteMatch(id),
    leave: (id, token) => client.seat(id, token, 0).leave(),
    async erase(matchId, token, value) {
      const player = { case: "playerId", value };
      return [await client.withToken(token).erasePlayer({ matchId, player })];
    },
    async rematch(id, token) {
      const seat = await client.seat(id, token, 0).rematch();
      return [seat.matchId, seat.index];
    },
    async "await-rematch"(id, after) {
      for await (const { event } of client.watch(id, Number(after), { untilRematch: true })) {
        await say("event", event.number);
      }
    },
    async feed(after, count) {
      let left = Number(count);
      for await (const entry of client.watchFeed(after)) {
        await say("entry", entry.cursor);
        if (--left === 0) break;
      }
    },
    version: async () => [(await client.getInfo()).version],
    render: async (position, notation) => [await client.render({ position, notation })],
    async "submit-and-wait"(id, token, move, turn) {
      const { match, events } = await client.seat(id, token, 0).submitAndWait(move, Number(turn));
      return [match.turn, events.length];
    },
    "await-turn": async (id, token) => [(await client.seat(id, token, 0).awaitTurn()).turn],
    offer: async (id, token, kind, action) => [
      (await client.seat(id, token, 0).offer(Number(kind), Number(action))).offers.length,
    ],
    hint: async (id, token) => [azul.formatMove((await client.seat(id, token, 0).hint())[0].move)],
    "add-time": async (matchId, token, seconds) => [
      (await client.withToken(token).addTime({ matchId, seat: 1, seconds: Number(seconds) }))
        .number,
    ],
    end: async (matchId, token, reason) =>
      (await client.withToken(token).endMatch({ matchId, winners: [1], reason })).winners,
    "watch-token": async (id, token, lag) => [
      await client.withToken(token).createWatchToken(id, Number(lag)),
    ],
    revoke: async (playerId) => [await client.revokePlayer(playerId)],
    async "first-text"(id) {
      for await (const { event } of client.watch(id, 0, { withText: true })) return [event.text];
    },
    async "next-ending"(club) {
      const filters = { fromNow: true, labels: { club }, kinds: ["ended"] };
      for await (const entry of client.watchFeed("", filters)) return [entry.matchId];
    },
    json: async (id) => [JSON.stringify(azul.toJson({ found: [await client.getMatch(id)] }))],
    async poll(after, seconds) {
      return (await client.pollFeed(after, Number(seconds))).map(({ cursor }) => cursor);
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
