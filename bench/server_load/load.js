// Plays games at many tables at once against one server, and prints what that cost it as JSON.
// Its argument is JSON too: see load() in bench/server.py.
const { readFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");

const job = JSON.parse(process.argv[2]);
const openTable = require(`./${job.side}_table.js`);
if (!job.address.startsWith("127.0.0.1:")) throw new Error("this only loads a server on loopback");

function serverCpuSeconds() {
  const fields = readFileSync(`/proc/${job.pid}/stat`, "latin1").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / job.ticksPerSecond;
}
function serverMegabytes(name) {
  const status = readFileSync(`/proc/${job.pid}/status`, "latin1");
  return (Number(status.match(`${name}:\\s+(\\d+)`)[1]) * 1024) / 1e6;
}

async function measureSpeed(tables) {
  let latencies = [];
  let setUps = [];
  async function keepPlaying(playGame, moved) {
    // A first game cut short spreads the tables out, so that any span holds its share of set-up.
    for (let moves = 1 + Math.floor(Math.random() * 70); ; moves = Infinity) {
      let began = performance.now();
      await playGame(moves, (milliseconds) => {
        latencies.push(milliseconds);
        if (began) moved(setUps.push(performance.now() - milliseconds - began));
        began = 0;
      });
    }
  }
  const moving = tables.map((playGame) => new Promise((moved) => keepPlaying(playGame, moved)));
  await Promise.all(moving);
  while (latencies.length < job.warmUp) await sleep(50);
  latencies = [];
  setUps = [];
  const [began, cpu, ownCpu] = [performance.now(), serverCpuSeconds(), process.cpuUsage()];
  await sleep(job.seconds * 1000);
  const [seconds, used] = [(performance.now() - began) / 1000, serverCpuSeconds() - cpu];
  const own = process.cpuUsage(ownCpu);
  const sorted = Float64Array.from(latencies).sort();
  if (!sorted.length) throw new Error("no move was made");
  return {
    moves_per_second: sorted.length / seconds,
    cpu_us: (used * 1e6) / sorted.length,
    load_cpu_us: (own.user + own.system) / sorted.length,
    p50_ms: sorted[Math.floor(sorted.length * 0.5)],
    p99_ms: sorted[Math.floor(sorted.length * 0.99)],
    set_up_ms: Float64Array.from(setUps).sort()[setUps.length >> 1] ?? null,
    memory_mb: serverMegabytes("VmRSS"),
  };
}

async function measureMemory(tables) {
  const memory = [serverMegabytes("VmRSS")];
  let [begun, ended] = [0, 0];
  await Promise.all(
    tables.map(async (playGame) => {
      while (begun++ < job.games) {
        await playGame(job.moves ?? Infinity, () => {});
        if (++ended % Math.ceil(job.games / 4) === 0 || ended === job.games) {
          memory.push(serverMegabytes("VmRSS"));
        }
      }
    }),
  );
  return { memory_mb: memory, peak_mb: serverMegabytes("VmHWM") };
}

(async () => {
  const tables = [];
  while (tables.length < job.matches) {
    const batch = Array.from({ length: Math.min(25, job.matches - tables.length) });
    tables.push(...(await Promise.all(batch.map(() => openTable(job.address, job)))));
  }
  console.log(JSON.stringify(await (job.games ? measureMemory : measureSpeed)(tables)));
  process.exit();
})();
