// Puts one load on a server, and prints what that cost as JSON. Its argument is the job, also as
// JSON: see bench/server_cases.py. `way` names the module that plays, and `measure` the function.
const { fork } = require("node:child_process");
const { once } = require("node:events");
const { setPriority } = require("node:os");
const { setTimeout: sleep } = require("node:timers/promises");
const { megabytes, startMeter } = require("./meter.js");

const job = JSON.parse(process.argv[2]);
const way = require(`./${job.way}_table.js`);
const shows = job.way === "baseline" ? way : require("./json_table.js");
if (!job.servers.every(({ address }) => address.startsWith("127.0.0.1:"))) {
  throw new Error("this only loads a server on loopback");
}

const percentile = (values, share) => Float64Array.from(values).sort()[Math.floor(values.length * share)] ?? null;

// Calls `open` that many times, a few at once, so that no server's queue of connections overflows.
async function openMany(count, open) {
  const opened = [];
  while (opened.length < count) {
    opened.push(...(await Promise.all(Array.from({ length: Math.min(25, count - opened.length) }, open))));
  }
  return opened;
}

// Keeps every table playing. Resolves once each has made a move, with lists that go on growing.
async function startPlaying() {
  const tables = await openMany(job.matches, () => way.openTable(job));
  const seen = { latencies: [], setUps: [] };
  async function keepPlaying(playGame, moved) {
    // A first game cut short spreads the tables out, so that any span holds its share of set-up.
    for (let moves = 1 + Math.floor(Math.random() * 70); ; moves = Infinity) {
      let began = performance.now();
      await playGame(moves, (milliseconds) => {
        seen.latencies.push(milliseconds);
        if (began) moved(seen.setUps.push(performance.now() - milliseconds - began));
        began = 0;
      });
    }
  }
  await Promise.all(tables.map((playGame) => new Promise((moved) => keepPlaying(playGame, moved))));
  return seen;
}

async function speed() {
  const seen = await startPlaying();
  while (seen.latencies.length < job.warmUp) await sleep(50);
  Object.assign(seen, { latencies: [], setUps: [] });
  const meter = startMeter(job);
  await sleep(job.seconds * 1000);
  const [used, moves] = [meter(), seen.latencies.length];
  if (!moves) throw new Error("no move was made");
  return {
    per_second: moves / used.seconds,
    cpu_us: used.server / moves,
    database_us: used.database / moves,
    p50_ms: percentile(seen.latencies, 0.5),
    p99_ms: percentile(seen.latencies, 0.99),
    set_up_ms: percentile(seen.setUps, 0.5),
    moves_a_match: moves / seen.setUps.length,
    memory_mb: megabytes(job),
  };
}

// Seats the spectators. `move` makes a move, and resolves once every one of them has seen it.
async function openShow() {
  const show = await shows.openShow(job);
  const audience = { frames: 0 };
  let [waiting, allSaw] = [0, null];
  const onFrame = (moved) => {
    audience.frames++;
    if (moved && --waiting === 0) allSaw();
  };
  await openMany(job.spectators, () => shows.spectate(job, show.id, onFrame));
  audience.move = () => {
    waiting = job.spectators;
    return Promise.all([new Promise((resolve) => (allSaw = resolve)), show.move()]);
  };
  return audience;
}

async function frames() {
  const audience = await openShow();
  const moveFor = async (seconds) => {
    for (const end = performance.now() + seconds * 1000; performance.now() < end; ) await audience.move();
  };
  await moveFor(job.seconds / 2);
  audience.frames = 0;
  const meter = startMeter(job);
  await moveFor(job.seconds);
  const used = meter();
  return { per_second: audience.frames / used.seconds, cpu_us: used.server / audience.frames };
}

// The crowd's side of `crowd`. It is a process of its own and of low priority, so that reading its
// frames does not delay the matches whose latency is measured.
async function audience() {
  setPriority(19);
  process.on("disconnect", () => process.exit());
  const { move } = await openShow();
  process.send("seated");
  for (await once(process, "message"); ; ) {
    const began = performance.now();
    await Promise.all([move().then(() => process.send(performance.now() - began)), sleep(2000)]);
  }
}

async function crowd() {
  const spectators = fork(__filename, [JSON.stringify({ ...job, measure: "audience" })]);
  spectators.on("exit", () => process.exit(1));
  await once(spectators, "message");
  const seen = await startPlaying();
  const runClock = await way.openClock?.(job); // boardgame.io has no clocks
  const [clocks, deliveries] = [[], []];
  await sleep(500);
  seen.latencies = [];
  spectators.on("message", (milliseconds) => deliveries.push(milliseconds)).send("go");
  const end = performance.now() + job.moves * 2000;
  while (performance.now() < end || !deliveries.length) {
    if (runClock) clocks.push(runClock());
    await sleep(130); // no divisor of the crowd's 2 s, so that deadlines fall all around its moves
  }
  const p99 = percentile(seen.latencies, 0.99);
  return {
    p99_ms: p99,
    clock_ms: runClock ? Math.max(...(await Promise.all(clocks))) : null,
    delivery_ms: percentile(deliveries, 0.5),
    memory_mb: megabytes(job),
  };
}

async function memory() {
  const tables = await openMany(job.matches, () => way.openTable(job));
  const figures = { start_mb: megabytes(job) };
  let [begun, ended] = [0, 0];
  const work = async (playGame) => {
    while (begun++ < job.games) {
      await playGame(job.moves ?? Infinity, () => {});
      if (++ended === job.games >> 1) figures.half_mb = megabytes(job);
    }
  };
  await Promise.all(tables.map(work));
  return { ...figures, memory_mb: megabytes(job) };
}

({ speed, frames, crowd, audience, memory })[job.measure]().then((figures) => {
  console.log(JSON.stringify(figures));
  process.exit();
});
