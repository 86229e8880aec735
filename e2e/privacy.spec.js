import { App } from "../tools/app.ts";
import { expect, PEOPLE, stored, test, TIDY } from "./support/fixtures.js";

const clipboard = (app) => app.page.evaluate(() => navigator.clipboard.readText());
const REMOVE_EMAIL = { op: "remove_columns", columns: ["email"] };
const forget = (app) => app.press("Storage and backup", "Forget the history", "Approve and erase");

async function copyRequest(app) {
  await app.field("What should change?").fill("tidy up");
  await app.press("Approve and copy");
}

test("doubtful names go after one click, and the ask box outlasts a download", async ({ app }) => {
  await app.import({
    name: "visits.csv",
    text: "Zed Quill,Eye clinic,pending\nYan,Dentist,1.50\n",
  });
  await app.field("What should change?").fill("tidy up");
  await expect(app.panel).toContainText("No cell values");
  await expect(app.field("What will be sent")).not.toContainText("Zed");
  await app.panel.getByLabel(/^Send the names in “visits”/).check();
  await expect(app.field("What will be sent")).toContainText("Zed Quill");
  await expect(app.panel).not.toContainText("No cell values");
  await app.panel.getByText("Privacy settings").click();
  await app.field("Ask me").selectOption("Before every request");
  await app.download();
  await expect(app.field("What should change?")).toHaveValue("tidy up");
  await expect(app.field("What will be sent")).toContainText("Zed Quill");
  await app.panel.getByText("Privacy settings").click();
  await expect(app.field("Ask me").locator(":checked")).toHaveText("Before every request");
});

test("the request is what is copied again, and the next paste goes to the answer box", async ({
  app,
  page,
}) => {
  await app.import(PEOPLE);
  await app.cell("Ada").click();
  await copyRequest(app);
  await expect(app.field("The AI's answer")).toBeFocused();
  await expect(page.getByRole("status")).toContainText("Copied");
  await page.keyboard.press("Control+v");
  await app.press("Use this answer");
  await expect(app.alert).toContainText("That is the request");

  await app.cell("Ada").click();
  await page.keyboard.press("Control+c");
  await expect.poll(() => clipboard(app)).toContain("Ada");
  await app.press("Copy it again");
  await expect.poll(() => clipboard(app)).toContain("tidy up");

  await app
    .field("The AI's answer")
    .fill(`${JSON.stringify(TIDY)} or ${JSON.stringify([REMOVE_EMAIL])}`);
  await app.press("Use this answer", "Use plan 2", "Preview");
  await expect(app.sentence).toContainText("“email”");
});

test("the clipboard is written within the click or the key press, as Safari demands", async ({
  app,
  page,
}) => {
  await page.addInitScript(() => {
    for (const name of ["write", "writeText"]) {
      const write = navigator.clipboard[name].bind(navigator.clipboard);
      navigator.clipboard[name] = (data) =>
        ["click", "keydown"].includes(window.event?.type)
          ? write(data)
          : Promise.reject(new DOMException("No gesture", "NotAllowedError"));
    }
  });
  await app.reload();
  await app.import(PEOPLE);
  await app.cell("Ben").click();
  await page.keyboard.press("Control+c");
  await expect.poll(() => clipboard(app)).toContain("Ben");
  await copyRequest(app);
  await expect.poll(() => clipboard(app)).toContain("tidy up");
});

test("a file that is locked under Safari's name for it is tried again", async ({ app, page }) => {
  const [engine] = page.workers();
  await engine.evaluate(() => {
    const open = FileSystemFileHandle.prototype.createSyncAccessHandle;
    globalThis.refusals = 3;
    FileSystemFileHandle.prototype.createSyncAccessHandle = function () {
      if (globalThis.refusals === 0) return open.call(this);
      globalThis.refusals -= 1;
      return Promise.reject(new DOMException("Locked", "InvalidStateError"));
    };
  });
  await app.import(PEOPLE);
  await expect(page.getByRole("status")).toContainText("Saved");
  expect(await engine.evaluate(() => globalThis.refusals)).toBe(0);
});

test("the first commit asks the browser to keep the workspace", async ({ app, page }) => {
  await page.evaluate(() => {
    globalThis.asked = 0;
    navigator.storage.persist = async () => Boolean((globalThis.asked += 1));
  });
  await app.attach(PEOPLE);
  expect(await page.evaluate(() => globalThis.asked)).toBe(0);
  await app.press("Approve import");
  await expect.poll(() => page.evaluate(() => globalThis.asked)).toBe(1);
});

test("what is forgotten leaves a second tab too", async ({ app, context, site }) => {
  await app.import(PEOPLE);
  await app.edit(REMOVE_EMAIL);
  const other = await App.open(await context.newPage(), site);
  await other.press(/^Removes/);
  await expect(other.page.locator("body")).toContainText("canary");
  await app.page.bringToFront();
  await forget(app);
  await expect(other.page.locator("body")).not.toContainText("canary");
  expect(await stored(app.page)).not.toContain("canary");
});

test("the history can be forgotten on a full disk", async ({
  playwright,
  launchOptions,
  permissions,
  site,
}, info) => {
  // Only a profile on disk has Chromium's rules for growing a file.
  const context = await playwright.chromium.launchPersistentContext(info.outputPath("profile"), {
    ...launchOptions,
    permissions,
  });
  const page = await context.newPage();
  const app = await App.open(page, site);
  const line = (_, index) => `canary${index}@example.com,${"kept ".repeat(12)}${index}\n`;
  const text = `email,note\n${Array.from({ length: 60_000 }, line).join("")}`;
  await app.import({ name: "large.csv", text });
  await app.edit(REMOVE_EMAIL);
  const before = await app.csv();
  const protocol = await page.context().newCDPSession(page);
  const origin = new URL(site).origin;
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  const { usage } = await protocol.send("Storage.getUsageAndQuota", { origin });
  await protocol.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: usage });
  await forget(app);
  await expect(page.getByRole("status")).toContainText("Saved");
  expect((await stored(page)).includes("canary")).toBe(false);
  await app.reload();
  expect((await app.csv()) === before).toBe(true);
  await context.close();
});
