// Drives the built page as a user would. The browser tests and the benchmarks share it.
import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";

export type Attachment = string | { name: string; text: string | Buffer };

/** Nothing but this machine can be reached, and only the names in `hosts` lead to the port given. */
export function launchOptions(
  hosts: string[] = [],
  port = 0,
): { executablePath?: string; args: string[] } {
  const rules = [
    ...hosts.map((host) => `MAP ${host} 127.0.0.1:${port}`),
    "MAP * ~NOTFOUND",
    "EXCLUDE 127.0.0.1",
  ];
  const args = [
    `--host-resolver-rules=${rules.join(",")}`,
    "--no-proxy-server",
    "--ignore-certificate-errors",
    "--disable-quic",
  ];
  return { executablePath: process.env.CHROMIUM || undefined, args };
}

export class App {
  page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  static async open(page: Page, url: string): Promise<App> {
    await page.goto(url);
    const app = new App(page);
    await app.settled();
    return app;
  }

  get panel(): Locator {
    return this.page.getByRole("complementary", { name: "Next step" });
  }

  get sentence(): Locator {
    return this.panel.locator(".sentence");
  }

  get alert(): Locator {
    return this.page.getByRole("alert");
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  cell(text: string): Locator {
    return this.page.getByRole("gridcell", { name: text, exact: true });
  }

  field(label: string): Locator {
    return this.page.getByLabel(label, { exact: true }).filter({ visible: true });
  }

  async settled(): Promise<void> {
    const isSettled = (): boolean =>
      !!document.querySelector('.shell[aria-busy="false"]') &&
      !document.querySelector('.sheet:not([hidden]) [aria-busy="true"]');
    // Two frames, because a command's first effect is drawn after the click returns.
    await this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    await this.page.waitForFunction(isSettled, undefined, { timeout: 100_000 });
  }

  async press(...names: (string | RegExp)[]): Promise<void> {
    for (const name of names) {
      await this.button(name).click();
      await this.settled();
    }
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.settled();
  }

  async choose(...files: Attachment[]): Promise<void> {
    const held = files.flatMap((file) =>
      typeof file === "string"
        ? []
        : [{ name: file.name, mimeType: "", buffer: Buffer.from(file.text) }],
    );
    await this.page.locator("#attach").setInputFiles(held.length > 0 ? held : (files as string[]));
  }

  async attach(...files: Attachment[]): Promise<void> {
    await this.choose(...files);
    await this.settled();
  }

  async import(...files: Attachment[]): Promise<void> {
    await this.attach(...files);
    await this.press("Approve import");
  }

  /** Asks through "Your own chat", and pastes this back. */
  async answerWith(answer: object, words = "Do it"): Promise<void> {
    await this.field("What should change?").fill(words);
    await this.press("Approve and copy");
    await this.field("The AI's answer").fill(JSON.stringify(answer));
    await this.press("Use this answer");
  }

  async preview(...steps: object[]): Promise<void> {
    await this.answerWith({ version: 1, steps });
    await this.press("Preview");
  }

  async edit(...steps: object[]): Promise<void> {
    await this.preview(...steps);
    await this.press("Approve changes");
  }

  /** Approves the download that is on screen. */
  async receive(): Promise<{ name: string; path: string; bytes: Buffer }> {
    const [download] = await Promise.all([
      this.page.waitForEvent("download", { timeout: 100_000 }),
      this.press("Approve download"),
    ]);
    const path = await download.path();
    return { name: download.suggestedFilename(), path, bytes: readFileSync(path) };
  }

  async download(format?: string): Promise<{ name: string; path: string; bytes: Buffer }> {
    await this.press("Download");
    if (format) await this.field(format).check();
    await this.settled();
    return this.receive();
  }

  async csv(): Promise<string> {
    return (await this.download()).bytes.toString();
  }

  /** The rows in view, with `|` between cells. */
  rows(): Promise<string[]> {
    return this.page
      .locator(".rows [role=row]")
      .evaluateAll((rows) =>
        rows.map((row) =>
          [...row.querySelectorAll("[role=gridcell]")].map((cell) => cell.textContent).join("|"),
        ),
      );
  }

  async scrollTo(share: number): Promise<void> {
    await this.page
      .getByRole("grid")
      .evaluate((grid, to) => void (grid.scrollTop = to * grid.scrollHeight), share);
    await this.settled();
  }
}
