// What a user feels, with no peer: from click to paint, through the command, and in memory and download size.
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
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
} from "./stage.ts";

const SIZES = (process.env.SIZES ?? "1000,100000,1000000").split(",").map(Number);
const STEPS: Record<string, object[]> = {
  clean: [
    { op: "trim", columns: ["email"] },
    { op: "change_case", columns: ["email"], to: "lower" },
  ],
  calculate: [{ op: "calculate", column: "total", formula: "[amount] * [qty]" }],
  filter: [{ op: "remove_rows", where: [{ column: "status", test: "equals", value: "void" }] }],
  sort: [{ op: "sort", by: [{ column: "email" }] }],
  dedupe: [{ op: "dedupe", columns: ["email"] }],
  lookup: [{ op: "lookup", table: "tiers", on: [{ column: "id" }], take: ["tier"] }],
  reconcile: [{ op: "reconcile", table: "tiers", on: [{ column: "id" }] }],
  pivot: [{ op: "pivot", by: ["city"], across: "status", fn: "sum", column: "amount" }],
  javascript: [{ op: "compute", column: "total", js: "row => row.amount * row.qty" }],
};

async function pageTimes(page: Ours, size: number): Promise<Record<string, number>> {
  const times: Record<string, number> = {};
  const time = async (name: string, command: unknown, until = UNTIL.settled): Promise<void> => {
    await page.idle();
    times[name] = await page.run(command, until, true);
    if (until === UNTIL.review) await page.until(UNTIL.settled);
  };
  await page.import(tiersFile(size));
  await page.idle();
  await page.choose(csvFile("mixed", size));
  times.first_rows = await page.until('"table":"t', true);
  times.import_ready = await page.until(UNTIL.settled, true);
  times.approve_import = await page.approve();
  for (const [name, steps] of Object.entries(STEPS)) {
    await time(name, { Plan: { Add: steps } }, UNTIL.review);
    await page.run("Discard");
  }
  await time("column_profile", { Query: { Profile: 1 } }, '"Profile"');
  await time(
    "find",
    { Query: { Find: { text: "absent", after: [0, 0], backwards: false } } },
    '"Found"',
  );
  await time("view_sorted", { View: { Sort: [3, true] } });
  await page.run({ View: { Sort: null } });
  await time("ask", {
    Ask: {
      Compose: {
        words: "tidy",
        settings: {
          provider: "chat",
          model: "",
          mode: "WhenValuesLeave",
          without_tables: [],
          with_files: [],
          reveal_names: false,
        },
      },
    },
  });
  await time("type_in_cell", await page.typing(5, 2, "Bern"));
  times.approve_cell = await page.approve();
  await time("undo", "Undo");
  await page.run("Discard");
  await time("download_csv", exportAs("Csv"));
  await time("download_xlsx", exportAs("Xlsx"));
  await time("backup", { Export: { Backup: { history: true } } });
  copyFileSync((await page.receive()).path, join(FOLDER, "backup.zip"));
  await page.page.reload();
  times.reopen = await page.until(UNTIL.settled, true);
  return times;
}

async function restoreTime(page: Ours): Promise<number> {
  await page.choose(join(FOLDER, "backup.zip"));
  return (await page.until(UNTIL.settled, true)) + (await page.approve());
}

async function page_feel(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const rows of SIZES) {
    const times = await inProfile(async (context) =>
      pageTimes(await Ours.start(context, origin), rows),
    );
    times.restore = await inProfile(async (context) =>
      restoreTime(await Ours.start(context, origin)),
    );
    figures.push(
      ...Object.entries(times).map(([name, ms]) => ({
        name: `page_${name}`,
        rows,
        ours_ms: Math.round(ms),
      })),
    );
  }
  return figures;
}

async function command_feel(): Promise<Figure[]> {
  return SIZES.flatMap((rows) => {
    const [file, recipe] = [csvFile("mixed", rows), join(FOLDER, "recipe.json")];
    const time = (name: string, ...parts: string[]): Figure => {
      const lap = (): number => {
        const start = performance.now();
        execFileSync(COMMAND, parts, { stdio: "ignore" });
        return performance.now() - start;
      };
      return { name: `command_${name}`, rows, ours_ms: median(Array.from({ length: RUNS }, lap)) };
    };
    const apply = (name: string, steps: object[], output = "out.csv"): Figure => {
      writeFileSync(recipe, JSON.stringify({ version: 1, steps }));
      return time(
        name,
        "apply",
        recipe,
        file,
        "--table",
        `tiers=${tiersFile(rows)}`,
        "-o",
        join(FOLDER, output),
        "--yes",
      );
    };
    const applied = Object.entries(STEPS).map(([name, steps]) => apply(name, steps));
    return [
      time("show", "show", file),
      ...applied,
      time("diff", "diff", file, join(FOLDER, "out.csv")),
      apply("to_xlsx", [], "out.xlsx"),
    ];
  });
}

async function scroll_review(): Promise<Figure[]> {
  return inProfile(async (context) => {
    const page = await Ours.start(context, origin);
    await page.import(csvFile("mixed", 1_000_000));
    await page.idle();
    await page.longTasks();
    await page.run(
      { Plan: { Add: [...(STEPS.clean ?? []), ...(STEPS.filter ?? [])] } },
      UNTIL.settled,
      true,
    );
    await page.page.mouse.move(700, 400);
    for (let turn = 0; turn < 60; turn += 1)
      await (turn % 3 === 0 ? page.scrollTo(turn / 57) : page.page.mouse.wheel(0, 400));
    await page.field("Changes only").check();
    await page.settled();
    await page.press("Approve changes");
    const tasks = await page.longTasks();
    return [
      { name: "scroll_review", tasks_over_50_ms: tasks.length, longest_ms: Math.max(0, ...tasks) },
    ];
  });
}

async function reopen(): Promise<Figure[]> {
  return inProfile(async (context) => {
    const page = await Ours.start(context, origin);
    await page.import(csvFile("mixed", 100_000));
    const figures: Figure[] = [];
    for (let edits = 1; edits <= 1000; edits += 1) {
      await page.run(await page.typing(edits * 97, 2, `Bern ${edits}`));
      await page.approve();
      if (edits !== 10 && edits !== 1000) continue;
      const laps: number[] = [];
      while (laps.length < RUNS)
        laps.push(await page.page.reload().then(() => page.until(UNTIL.settled, true)));
      figures.push({ name: `reopen_after_${edits}_edits`, ours_ms: median(laps) });
    }
    return figures;
  });
}

/** From the click on Stop to the frame that says so, at several moments of a calculation on 5,000,000 rows. */
async function stop(): Promise<Figure[]> {
  return inProfile(async (context) => {
    const page = await Ours.start(context, origin);
    await page.import(csvFile("mixed", 5_000_000));
    const laps: number[] = [];
    for (const delay of [300, 700, 1200]) {
      await page.press("Add a step", "Calculate a column");
      await page.field("Column to fill").fill("label");
      await page.page.getByLabel(/^Formula/).fill("PROPER([email]) & [amount] / 7");
      await page.button("Preview").click();
      await page.page.waitForTimeout(delay);
      laps.push(await page.page.evaluate(timeStop));
      await page.settled();
      await page.press("Discard");
    }
    return [{ name: "stop", rows: 5_000_000, longest_ms: Math.round(Math.max(...laps)) }];
  });
}

async function timeStop(): Promise<number> {
  const start = performance.now();
  document.querySelector<HTMLElement>(".toast.busy button")!.click();
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(".status")?.textContent.includes("Stopped"));
  return performance.now() - start;
}

/** How far the page's process grows while it imports. Only Linux says. */
async function memory(): Promise<Figure[]> {
  if (process.platform !== "linux") return [];
  return inProfile(async (context) => {
    const [page, file] = [await Ours.start(context, origin), csvFile("mixed", 1_000_000)];
    const { processInfo } = await (
      await context.browser()!.newBrowserCDPSession()
    ).send("SystemInfo.getProcessInfo");
    const bytes = (field: string): number[] =>
      processInfo
        .filter(({ type }) => type === "renderer")
        .map(
          ({ id }) =>
            1024 *
            Number(
              new RegExp(`${field}:\\s+(\\d+)`).exec(
                readFileSync(`/proc/${id}/status`, "utf8"),
              )?.[1],
            ),
        );
    const before = bytes("VmRSS");
    await page.import(file);
    const growth = Math.max(...bytes("VmHWM").map((peak, index) => peak - (before[index] ?? 0)));
    return [
      {
        name: "csv_memory",
        file_bytes: statSync(file).size,
        peak_growth_bytes: growth,
        times_the_file: Number((growth / statSync(file).size).toFixed(2)),
      },
    ];
  });
}

async function download_size(): Promise<Figure[]> {
  const folder = join("dist", readdirSync("dist").find((name) => name.startsWith("app-")) ?? "");
  const size = (...names: string[]): number =>
    names.reduce((sum, name) => sum + gzipSync(readFileSync(join(folder, name))).length, 0);
  const workers = Object.fromEntries(
    ["engine", "files", "script", "recalc"].map((name) => [
      `${name}_bytes`,
      size(`${name}.js`, `${name}_bg.wasm`),
    ]),
  );
  return [
    {
      name: "download_size",
      page_bytes: size("../index.html", "start.js", "style.css", "page.js", "page_bg.wasm"),
      ...workers,
    },
  ];
}

export const FELT: Record<string, () => Promise<Figure[]>> = {
  page_feel,
  command_feel,
  scroll_review,
  reopen,
  stop,
  memory,
  download_size,
};
