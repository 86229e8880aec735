// Runs the benchmarks whose names start with one of the arguments, or all of them. docs/benchmarks.md has the method.
import { writeFileSync } from "node:fs";
import { FELT } from "./felt.ts";
import { RACES, runRace } from "./races.ts";
import { RECALCULATIONS } from "./formulas.ts";
import { type Figure, server } from "./stage.ts";

const wanted = process.argv.slice(2);
const isWanted = ([name]: [string, unknown]): boolean =>
  wanted.length === 0 || wanted.some((start) => name.startsWith(start));
const figures: Figure[] = [];
for (const [name, race] of Object.entries(RACES).filter(isWanted))
  figures.push(await runRace(name, race));
console.table(figures, ["name", "shape", "ours_ms", "peer", "peer_ms", "ratio"]);
for (const [, measure] of Object.entries({ ...RECALCULATIONS, ...FELT }).filter(isWanted)) {
  const own = await measure();
  console.table(own);
  figures.push(...own);
}
writeFileSync("target/bench.json", `${JSON.stringify(figures, null, 2)}\n`);
server.close();
