// What every benchmark needs: seeded files, the two sites, and a browser profile of its own.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type BrowserContext, chromium } from "@playwright/test";
import { launchOptions } from "../tools/app.ts";
import { csv, rows, type Shape } from "../tools/data.ts";
import { serve } from "../tools/serve.ts";

export interface Figure {
  name: string;
  ours_ms?: number;
  peer?: string;
  peer_ms?: number;
  [detail: string]: unknown;
}

export const RUNS = Number(process.env.RUNS ?? 3);
export const SEED = Number(process.env.SEED ?? 1);
export const COMMAND = resolve("target/release/countersign");
export const FOLDER = resolve("target/bench");

mkdirSync(FOLDER, { recursive: true });
writeFileSync(
  join(FOLDER, "index.html"),
  '<input type="file" multiple><script type="module" src="peers.js"></script>',
);
execFileSync("bench/node_modules/.bin/esbuild", [
  "bench/peers.js",
  "--bundle",
  "--format=esm",
  "--log-level=error",
  `--outfile=${FOLDER}/peers.js`,
]);
export const { server, origin } = await serve({
  "/peers/duckdb/": "bench/node_modules/@duckdb/duckdb-wasm/dist",
  "/peers/quickjs/": "bench/node_modules/@jitl/quickjs-wasmfile-release-sync/dist",
  "/peers/": FOLDER,
  "/": "dist",
});

export function median(values: number[]): number {
  return Math.round(values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN);
}

export function cached(folder: string, name: string, make: () => Buffer): string {
  const path = join(FOLDER, `${folder}-${SEED}`, name);
  mkdirSync(join(path, ".."), { recursive: true });
  if (!existsSync(path)) writeFileSync(path, make());
  return path;
}

export function csvFile(shape: Shape, count: number): string {
  return cached(`${shape}-${count}`, "t.csv", () => csv(rows(shape, count, SEED)));
}

/** A tier for every tenth id. */
export function tiersFile(count: number): string {
  return cached(`tiers-${count}`, "tiers.csv", () =>
    csv([
      ["id", "tier"],
      ...Array.from({ length: count / 10 }, (_, index) => [
        count - index * 10,
        `tier ${index % 7}`,
      ]),
    ]),
  );
}

/** Written by SheetJS with shared strings, as Excel writes them. */
export async function xlsxFile(shape: Shape, count: number): Promise<string> {
  const sheetjs = await import("xlsx" as string);
  return cached(`${shape}-${count}`, "t.xlsx", () => {
    const book = sheetjs.utils.book_new();
    sheetjs.utils.book_append_sheet(
      book,
      sheetjs.utils.aoa_to_sheet([...rows(shape, count, SEED)]),
    );
    return sheetjs.write(book, { type: "buffer", compression: true, bookSST: true });
  });
}

/** A new browser with an empty profile on disk, so that storage is as a user has it. */
export async function inProfile<T>(work: (context: BrowserContext) => Promise<T>): Promise<T> {
  const profile = mkdtempSync(join(tmpdir(), "countersign-"));
  const context = await chromium.launchPersistentContext(profile, {
    ...launchOptions(),
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
  });
  context.setDefaultTimeout(200_000);
  try {
    return await work(context);
  } finally {
    await context.close();
    rmSync(profile, { recursive: true, force: true });
  }
}
