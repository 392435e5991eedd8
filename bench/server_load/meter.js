// What the servers and the database use, as Linux accounts for it.
const { readdirSync, readFileSync } = require("node:fs");

// The fields of /proc/PID/stat from the third on, or none if the process has ended.
function stat(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").at(-1).split(" ").map(Number);
  } catch {
    return [];
  }
}

// The user and system time of these processes and their children, living or ended.
function cpuSeconds(job, pids) {
  let ticks = 0;
  for (const pid of readdirSync("/proc").map(Number).filter(Boolean)) {
    const fields = stat(pid);
    if (pids.includes(pid) || pids.includes(fields[1])) ticks += fields[11] + fields[12] + fields[13] + fields[14];
  }
  return ticks / job.ticksPerSecond;
}

// Returns a function that gives the seconds since this call, and the CPU microseconds of each party.
exports.startMeter = (job) => {
  const read = () => ({
    seconds: performance.now() / 1000,
    server: 1e6 * cpuSeconds(job, job.servers.map(({ pid }) => pid)),
    database: job.databasePid ? 1e6 * cpuSeconds(job, [job.databasePid]) : NaN,
  });
  const before = read();
  return () => Object.fromEntries(Object.entries(read()).map(([name, value]) => [name, value - before[name]]));
};

exports.megabytes = (job) => {
  const kilobytes = ({ pid }) => Number(readFileSync(`/proc/${pid}/status`, "latin1").match(/VmRSS:\s+(\d+)/)[1]);
  return (job.servers.reduce((sum, server) => sum + kilobytes(server), 0) * 1024) / 1e6;
};
