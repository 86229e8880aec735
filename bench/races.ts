// The same work, done by the page and by its peers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import type { BrowserContext } from "@playwright/test";
import type { Shape } from "../tools/data.ts";
import { exportAs, Ours, UNTIL } from "./ours.ts";
import {
  COMMAND,
  csvFile,
  type Figure,
  FOLDER,
  inProfile,
  median,
  origin,
  RUNS,
  tiersFile,
  xlsxFile,
} from "./stage.ts";

interface Lap {
  ms: number;
  sample: unknown[];
  bytes?: number;
}

interface Race {
  files(shape: Shape, share: number): Promise<string[]>;
  /** Whether the files are imported before the clock starts. */
  imported: boolean;
  ours(page: Ours, files: string[]): Promise<Lap>;
  peers: Record<string, object>;
}

/** The other shapes have about three times the bytes in a row, and so a third of the rows. */
const SHARES: Record<Shape, number> = { mixed: 1, numeric: 0.33, prose: 0.33 };
const USUAL = ["id", "email", "amount"];
const SCRIPT = "row => row.email.trim().toLowerCase()";
const table = async (shape: Shape, share: number): Promise<string[]> => [
  csvFile(shape, share * 1_000_000),
];
const workbook = async (shape: Shape, share: number): Promise<string[]> => [
  await xlsxFile(shape, share * 100_000),
];

async function read(page: Ours, files: string[]): Promise<Lap> {
  await page.choose(...files);
  return { ms: await page.until(UNTIL.table), sample: await page.sample(USUAL) };
}

async function steps(
  page: Ours,
  plan: object[],
  columns: string[],
  order: object[] = [],
): Promise<Lap> {
  const ms = await page.run({ Plan: { Add: plan } }, UNTIL.stepDone);
  await page.until(UNTIL.settled);
  await page.run({ Plan: { Add: [{ op: "new_table", name: "result" }, ...order] } });
  return { ms, sample: await page.sample(columns) };
}

async function write(page: Ours, format: string): Promise<Lap> {
  const ms = await page.run(exportAs(format), UNTIL.proposal);
  const { path, bytes } = await page.receive();
  copyFileSync(path, join(FOLDER, "written.xlsx"));
  const { rows } = JSON.parse(
    execFileSync(COMMAND, ["show", join(FOLDER, "written.xlsx"), "--json"], {
      maxBuffer: 2 ** 30,
    }).toString(),
  );
  const cells = [0, Math.floor(rows.length / 2), rows.length - 1].flatMap((place) =>
    [0, 1, 3].map((column) => rows[place][column]),
  );
  return { ms, bytes: bytes.length, sample: [rows.length, ...cells] };
}

function step(plan: object[], sql: string, columns = USUAL, order?: string): Race {
  const ours = (page: Ours): Promise<Lap> =>
    steps(page, plan, columns, order ? [{ op: "sort", by: [{ column: order }] }] : []);
  const files = async (shape: Shape, share: number): Promise<string[]> => [
    ...(await table(shape, share)),
    tiersFile(share * 1_000_000),
  ];
  return { files, imported: true, ours, peers: { "DuckDB-Wasm": { sql, order, columns } } };
}

export const RACES: Record<string, Race> = {
  csv_read: {
    files: table,
    imported: false,
    ours: read,
    peers: { "DuckDB-Wasm": { columns: USUAL } },
  },
  xlsx_read: { files: workbook, imported: false, ours: read, peers: { SheetJS: {}, ExcelJS: {} } },
  xlsx_write: {
    files: workbook,
    imported: true,
    ours: (page) => write(page, "Xlsx"),
    peers: { SheetJS: { write: true } },
  },
  script_column: {
    files: workbook,
    imported: true,
    ours: (page) => steps(page, [{ op: "compute", column: "email", js: SCRIPT }], USUAL),
    peers: { "quickjs-emscripten": { js: SCRIPT } },
  },
  step_clean: step(
    [
      { op: "trim", columns: ["email"], keep_inner: true },
      { op: "change_case", columns: ["email"], to: "lower" },
    ],
    "SELECT * REPLACE (lower(trim(email)) AS email) FROM t",
  ),
  step_sort: step(
    [{ op: "sort", by: [{ column: "city" }, { column: "amount", descending: true }] }],
    "SELECT * FROM t ORDER BY lower(city), amount DESC, id",
  ),
  step_dedupe: step(
    [{ op: "dedupe", columns: ["email"] }],
    "SELECT * FROM t WHERE id IN (SELECT min(id) FROM t GROUP BY lower(trim(email)))",
    USUAL,
    "id",
  ),
  step_join: step(
    [{ op: "join", table: "tiers", on: [{ column: "id" }] }],
    "SELECT t.*, tier FROM t LEFT JOIN tiers USING (id)",
    ["id", "tier"],
    "id",
  ),
  step_group: step(
    [
      {
        op: "group",
        by: ["city"],
        values: [
          { fn: "sum", column: "amount", as: "total" },
          { fn: "count", as: "orders" },
        ],
      },
    ],
    "SELECT first(city) AS city, round(sum(amount), 2) AS total, count(*) AS orders FROM t GROUP BY lower(trim(city))",
    ["city", "total", "orders"],
    "city",
  ),
  workbook_save: {
    files: workbook,
    imported: false,
    async ours(page, files) {
      await page.import(...files);
      await page.idle();
      await page.run({ Plan: { Add: [{ op: "change_case", columns: ["email"], to: "upper" }] } });
      await page.approve();
      await page.idle();
      return write(page, "Workbook");
    },
    peers: { ExcelJS: { save: true } },
  },
};

export async function peerLap(
  context: BrowserContext,
  peer: string,
  job: object,
  files: string[],
): Promise<Lap> {
  const page = await context.newPage();
  await page.goto(`${origin}/peers/`);
  await page.locator("input").setInputFiles(files);
  return page
    .evaluate(([name, own]) => (globalThis as any).peers[name](own), [peer, job] as const)
    .finally(() => page.close());
}

const plain = (sample: unknown[]): unknown[] =>
  sample.map((cell) => (cell === "" || Number.isNaN(Number(cell)) ? cell : Number(cell)));

async function raceOn(name: string, race: Race, shape: Shape): Promise<Figure> {
  const files = await race.files(shape, SHARES[shape]);
  const laps: Record<string, Lap[]> = {};
  await inProfile(async (context) => {
    if (race.imported) {
      const page = await Ours.start(context, origin);
      for (const file of files.toReversed()) await page.import(file);
      await page.page.close();
    }
    for (let run = 0; run < RUNS; run += 1) {
      const page = await Ours.start(context, origin);
      if (files.length > 1) await page.run({ Load: await page.tableId("tiers") });
      const ours = await race.ours(page, files);
      await page.page.close();
      (laps.ours ??= []).push(ours);
      for (const [peer, job] of Object.entries(race.peers)) {
        const theirs = await peerLap(context, peer, job, files);
        assert.deepEqual(
          plain(ours.sample),
          plain(theirs.sample),
          `${name} disagrees with ${peer}`,
        );
        (laps[peer] ??= []).push(theirs);
      }
    }
  });
  const time = (side: string): number => median((laps[side] ?? []).map((lap) => lap.ms));
  const [peer = ""] = Object.keys(race.peers).toSorted((a, b) => time(a) - time(b));
  const sizes = laps[peer]?.[0]?.bytes
    ? { ours_bytes: laps.ours?.[0]?.bytes, peer_bytes: laps[peer][0].bytes }
    : {};
  return {
    name,
    shape,
    ours_ms: time("ours"),
    peer,
    peer_ms: time(peer),
    ratio: Number((time(peer) / time("ours")).toFixed(2)),
    ...sizes,
  };
}

/** The worst shape's figure, with all of them beside it. */
export async function runRace(name: string, race: Race): Promise<Figure> {
  const shapes: Figure[] = [];
  for (const shape of (process.env.SHAPES?.split(",") ?? Object.keys(SHARES)) as Shape[]) {
    const figure = await raceOn(name, race, shape);
    console.log(
      `${name}, ${shape}: ${figure.ours_ms} ms against ${figure.peer_ms} ms for ${figure.peer}`,
    );
    shapes.push(figure);
  }
  return { name, ...shapes.toSorted((a, b) => Number(a.ratio) - Number(b.ratio))[0], shapes };
}
