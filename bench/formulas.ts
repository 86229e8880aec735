// Recalculating a workbook of lookups, arithmetic and a running total, beside HyperFormula.
import assert from "node:assert/strict";
import { Ours, UNTIL } from "./ours.ts";
import { peerLap } from "./races.ts";
import { cached, type Figure, inProfile, median, origin, RUNS, SEED } from "./stage.ts";

type Sheets = Record<string, (string | number)[][]>;
interface Lap {
  ms: number;
  editing: number;
  sample: unknown[];
}

const ROWS = Number(process.env.ROWS ?? 100_000);
const PRODUCTS = 2_000;
const REGIONS = 100;
const NEW_PRICE = 123.45;

function model(): Sheets {
  let state = SEED;
  const below = (limit: number): number => (state = (state * 48_271) % 2_147_483_647) % limit;
  const order = (row: number): (string | number)[] => [
    `P${below(PRODUCTS)}`,
    `R${below(REGIONS)}`,
    1 + below(20),
    `=VLOOKUP(A${row},Prices!$A$2:$B$${PRODUCTS + 1},2,FALSE())`,
    `=ROUND(C${row}*D${row},2)`,
    row === 2 ? "=E2" : `=F${row - 1}+E${row}`,
  ];
  const price = (index: number): (string | number)[] => [`P${index}`, (100 + below(9_000)) / 100];
  const sum = (index: number): string[] => [
    `R${index}`,
    `=SUMIFS(Orders!E:E,Orders!B:B,A${index + 2})`,
  ];
  const list = <T>(length: number, make: (index: number) => T): T[] =>
    Array.from({ length }, (_, index) => make(index));
  return {
    Orders: [
      ["Product", "Region", "Qty", "Price", "Net", "Running"],
      ...list(ROWS, (index) => order(index + 2)),
    ],
    Prices: [["Product", "Price"], ...list(PRODUCTS, price)],
    Summary: [["Region", "Net"], ...list(REGIONS, sum)],
  };
}

/** Its formulas have no results. */
async function workbookOf(sheets: Sheets): Promise<string> {
  const sheetjs = await import("xlsx" as string);
  const cell = (value: string | number): unknown =>
    String(value).startsWith("=") ? { t: "n", f: String(value).slice(1) } : value;
  return cached(`formulas-${ROWS}`, "t.xlsx", () => {
    const book = sheetjs.utils.book_new();
    for (const [name, rows] of Object.entries(sheets)) {
      const sheet = sheetjs.utils.aoa_to_sheet(rows.map((row) => row.map(cell)));
      sheetjs.utils.book_append_sheet(book, sheet, name);
    }
    return sheetjs.write(book, { type: "buffer", compression: true, bookSST: true });
  });
}

async function ourLap(page: Ours, file: string): Promise<Lap> {
  const open = async (sheet: string): Promise<void> => {
    await page.run({ Open: { Table: await page.tableId(`t - ${sheet}`) } });
  };
  const approvedSums = async (): Promise<unknown[]> => {
    await page.approve();
    await open("Summary");
    return page.sample(["Net"]);
  };
  await page.import(file);
  await page.idle();
  const ms = await page.run({ Plan: { Add: [{ op: "recalculate" }] } }, UNTIL.stepDone);
  const before = await approvedSums();
  await open("Prices");
  await page.idle();
  const editing = await page.run(await page.typing(0, 1, String(NEW_PRICE)), UNTIL.stepDone);
  return { ms, editing, sample: [...before, ...(await approvedSums())] };
}

async function race(): Promise<Figure[]> {
  const sheets = model();
  const workbook = await workbookOf(sheets);
  const json = cached(`formulas-${ROWS}`, "t.json", () => Buffer.from(JSON.stringify(sheets)));
  const inCents = (lap: Lap): number[] => lap.sample.map((sum) => Math.round(Number(sum) * 100));
  const ours: Lap[] = [];
  const theirs: Lap[] = [];
  for (let run = 0; run < RUNS; run += 1) {
    await inProfile(async (context) => {
      const page = await Ours.start(context, origin);
      const own = await ourLap(page, workbook);
      await page.page.close();
      const peer = (await peerLap(context, "HyperFormula", { price: NEW_PRICE }, [json])) as Lap;
      assert.deepEqual(inCents(own), inCents(peer), "the results disagree with HyperFormula's");
      ours.push(own);
      theirs.push(peer);
    });
  }
  const figure = (name: string, time: "ms" | "editing"): Figure => {
    const [own = NaN, peer = NaN] = [ours, theirs].map((laps) =>
      median(laps.map((lap) => lap[time])),
    );
    return {
      name,
      ours_ms: own,
      peer: "HyperFormula",
      peer_ms: peer,
      ratio: Number((peer / own).toFixed(2)),
    };
  };
  return [figure("recalc", "ms"), figure("recalc_edit", "editing")];
}

/** One run gives both figures, so either name starts it. */
export const RECALCULATIONS = { recalc_edit: race };
