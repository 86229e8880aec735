// Times the shipped page. Commands go to its engine as a click would send them, and the clock stops at an event.
import type { BrowserContext } from "@playwright/test";
import { App } from "../tools/app.ts";

/** What an event's JSON must contain. */
export const UNTIL = {
  table: '"Importing":{',
  stepDone: '"label":"Comparing"',
  review: '"review":{',
  proposal: '"approval":{',
  settled: '"settled":true',
};

export const exportAs = (format: string): object => ({
  Export: {
    Table: { format, with_surround: true, changed_only: false, also: [], as_new_sheet: false },
  },
});

interface Probe {
  engine?: Worker;
  /** Each event, with when it came. */
  events: [number, string][];
  /** The latest screen's JSON. */
  screen: string;
  started: number;
  longTasks: number[];
  wait(text: string): Promise<[number, string]>;
}
declare const probe: Probe;

function installProbe(): void {
  const waiting = new Set<() => void>();
  const own: Probe = {
    events: [],
    screen: "",
    started: 0,
    longTasks: [],
    wait: (text) =>
      new Promise((found) => {
        const look = (): void => {
          const event = own.events.find(([, json]) => json.includes(text));
          if (event && waiting.delete(look)) found(event);
        };
        waiting.add(look);
        look();
      }),
  };
  globalThis.Worker = class extends Worker {
    constructor(url: string | URL) {
      super(url);
      own.engine = this;
      this.addEventListener("message", ({ data }) => {
        own.events.push([performance.now(), data[0]]);
        if (data[0].startsWith('{"Screen"')) own.screen = data[0];
        waiting.forEach((look) => look());
      });
    }
  };
  addEventListener(
    "change",
    () => Object.assign(own, { events: [], started: performance.now() }),
    true,
  );
  new PerformanceObserver((list) =>
    own.longTasks.push(...list.getEntries().map((task) => task.duration)),
  ).observe({ type: "longtask" });
  Object.assign(globalThis, { probe: own });
}

export class Ours extends App {
  static async start(context: BrowserContext, url: string): Promise<Ours> {
    const page = await context.newPage();
    await page.addInitScript(installProbe);
    await page.goto(url);
    const ours = new Ours(page);
    await ours.idle();
    return ours;
  }

  /** Waits for the spare workers, and for the search for suggestions to end. */
  async idle(): Promise<void> {
    await this.settled();
    while (this.page.workers().length < 3) await this.page.waitForTimeout(20);
    for (let quick = 0; quick < 4;) {
      const start = performance.now();
      await this.page.workers()[0]?.evaluate(() => new Promise((done) => setTimeout(done, 20)));
      quick = performance.now() - start < 30 ? quick + 1 : 0;
    }
  }

  /** Milliseconds from the last command or attachment to the event, or to the frame that shows it. */
  until(text: string, painted = false): Promise<number> {
    return this.page.evaluate(
      async ([wanted, paint]) => {
        const [at, json] = await probe.wait(wanted);
        if (json.includes('"is_error":true') || json.includes('"error":"'))
          throw new Error(json.slice(0, 2000));
        if (!paint) return at - probe.started;
        do await new Promise(requestAnimationFrame);
        while (document.querySelector('.sheet:not([hidden]) [aria-busy="true"]'));
        return performance.now() - probe.started;
      },
      [text, painted] as const,
    );
  }

  async send(command: unknown): Promise<void> {
    await this.page.evaluate((json) => {
      Object.assign(probe, { events: [], started: performance.now() });
      probe.engine?.postMessage([json, [], ""]);
    }, JSON.stringify(command));
  }

  async run(command: unknown, text = UNTIL.settled, painted = false): Promise<number> {
    await this.send(command);
    return this.until(text, painted);
  }

  async event(text: string): Promise<any> {
    return JSON.parse((await this.page.evaluate((wanted) => probe.wait(wanted), text))[1]);
  }

  async screen(): Promise<any> {
    return JSON.parse(await this.page.evaluate(() => probe.screen)).Screen;
  }

  async approve(): Promise<number> {
    await this.event(UNTIL.settled);
    const [state] = Object.values<any>((await this.screen()).activity);
    return this.run({ Approve: (state.proposed ?? state).approval.id }, UNTIL.settled, true);
  }

  /** The command that types into a cell. */
  async typing(line: number, column: number, text: string): Promise<object> {
    const { listing } = (await this.screen()).grid;
    return { Edit: [{ listing, active: [line, column], corner: [line, column] }, { Type: text }] };
  }

  /** As raw JSON, since an id has more digits than a JavaScript number holds. */
  async tableId(name: string): Promise<unknown> {
    const screen = await this.page.evaluate(() => probe.screen);
    return (JSON as any).rawJSON(new RegExp(`"id":(\\d+),"name":"${name}"`).exec(screen)?.[1]);
  }

  /** The number of rows, and these columns of the first, middle and last. */
  async sample(names: string[]): Promise<unknown[]> {
    const { grid } = (await this.event(UNTIL.settled)).Screen;
    const columns = names.map((name) =>
      grid.columns.findIndex((column: { name: string }) => column.name === name),
    );
    const cells: string[] = [];
    for (const line of [0, Math.floor(grid.rows / 2), grid.rows - 1]) {
      await this.send({
        Query: {
          Window: { lines: { start: line, end: line + 1 }, columns: { start: 0, end: 50 } },
        },
      });
      const [{ cells: own }] = (await this.event(`"lines":{"start":${line},"end":${line + 1}}`))
        .Window.lines;
      cells.push(...columns.map((index) => own[index].text));
    }
    return [grid.rows, ...cells];
  }

  longTasks(): Promise<number[]> {
    return this.page.evaluate(() => probe.longTasks.splice(0));
  }
}
