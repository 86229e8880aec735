import { App } from "../tools/app.ts";
import { csv, rows } from "../tools/data.ts";
import { expect, PEOPLE, stored, test, TIDY } from "./support/fixtures.js";

const names = async (app) => (await app.rows()).map((row) => row.split("|")[0]);
const upper = { op: "change_case", columns: ["name"], to: "upper" };

/** Runs code in the worker that holds the workspace. */
const inEngine = (app, code) => app.page.workers()[0].evaluate(code);

test("nothing of a file is stored until its import is approved, and clearing really deletes", async ({
  app,
}) => {
  await app.attach(PEOPLE);
  expect(await stored(app.page)).not.toContain("canary");
  await app.press("Approve import");
  expect(await stored(app.page)).toContain("canary");
  await app.page.evaluate(async () =>
    (await navigator.storage.getDirectory()).getFileHandle("another app's", { create: true }),
  );
  await app.press("Storage and backup", "Clear the workspace", /^Approve and erase/);
  expect(await stored(app.page)).not.toMatch(/canary|people/);
  expect(
    await app.page.evaluate(async () =>
      Array.fromAsync((await navigator.storage.getDirectory()).keys()),
    ),
  ).toContain("another app's");
});

test("undo and redo survive a reload, and an earlier change is undone alone", async ({ app }) => {
  await app.import(PEOPLE);
  await app.edit(upper);
  await app.edit(TIDY[2]);
  await app.reload();
  await app.press("Undo", "Approve undo");
  await app.reload();
  expect(await names(app)).toEqual(["ADA", "BEN", "CY"]);
  await app.press(
    "Redo",
    "Approve redo",
    /^Tidies 3 cells/,
    "Undo just this change",
    "Approve undo",
  );
  expect(await names(app)).toEqual(["Ada", "Cy"]);
});

test("of two tabs that approve at once, one wins and the other runs its plan again", async ({
  app,
  context,
  site,
}) => {
  const other = await App.open(await context.newPage(), site);
  await app.import(PEOPLE);
  await expect.poll(() => names(other)).toEqual(["Ada", "Ben", "Cy"]);
  await app.preview(upper);
  await other.preview(TIDY[2]);
  const at = Date.now() + 500;
  const approve = ({ page }) =>
    page.evaluate(
      (time) =>
        new Promise((done) => setTimeout(done, time - Date.now())).then(() =>
          document.querySelector(".decision .primary")?.click(),
        ),
      at,
    );
  await Promise.all([app, other].map(approve));
  const offers = () =>
    Promise.all([app, other].map((tab) => tab.button("Run it again on the new table").count()));
  await expect.poll(async () => (await offers()).toSorted()).toEqual([0, 1]);
  const loser = [app, other][(await offers()).indexOf(1)];
  await loser.press("Run it again on the new table", "Approve changes");
  for (const tab of [app, other]) await expect.poll(() => names(tab)).toEqual(["ADA", "CY"]);
});

test("a tab that closes during a commit leaves the old state, and the next start says so", async ({
  app,
  context,
  site,
}) => {
  await app.import(PEOPLE);
  await app.preview(upper);
  // The worker hangs as soon as it has written the new cells.
  await inEngine(app, () => {
    const { write } = FileSystemSyncAccessHandle.prototype;
    FileSystemSyncAccessHandle.prototype.write = function (bytes, options) {
      const count = write.call(this, bytes, options);
      if (!new TextDecoder().decode(bytes).includes("ADABENCY")) return count;
      console.log("written");
      for (;;);
    };
  });
  await Promise.all([
    app.page.waitForEvent("console", (message) => message.text() === "written"),
    app.button("Approve changes").click(),
  ]);
  await app.page.close();
  const next = await App.open(await context.newPage(), site);
  await expect(next.alert).toContainText("Saving was interrupted");
  expect(await names(next)).toEqual(["Ada", "Ben", "Cy"]);
  await next.edit(upper);
  expect(await names(next)).toEqual(["ADA", "BEN", "CY"]);
});

test("a lost worker is replaced, with what was approved", async ({ app }) => {
  await app.import(PEOPLE);
  await app.preview(upper);
  await inEngine(
    app,
    () =>
      void setTimeout(
        () =>
          self.dispatchEvent(new ErrorEvent("error")) &&
          reportError(new WebAssembly.RuntimeError("lost")),
      ),
  );
  await expect(app.alert).toContainText("Everything that you approved is safe");
  await expect.poll(() => names(app)).toEqual(["Ada", "Ben", "Cy"]);
});

test("a full quota keeps the old state, which can still be backed up and cleared", async ({
  app,
  page,
  site,
}) => {
  await app.import(PEOPLE);
  const protocol = await page.context().newCDPSession(page);
  const origin = new URL(site).origin;
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  const { usage } = await protocol.send("Storage.getUsageAndQuota", { origin });
  await protocol.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: usage + 1_500_000 });
  await app.import({ name: "large.csv", text: csv(rows("mixed", 100_000)) });
  await expect(app.alert).toContainText("no room left");
  await app.reload();
  expect(await names(app)).toEqual(["Ada", "Ben", "Cy"]);
  await app.press("Storage and backup", "Back up as a ZIP");
  expect((await app.receive()).bytes.length).toBeLessThan(100_000);
  await app.press("Storage and backup", "Clear the workspace", /^Approve and erase/);
  expect(await stored(page)).not.toContain("canary");
});

test("a backup restores in a fresh profile, where undo still works", async ({
  app,
  browser,
  site,
}) => {
  await app.import(PEOPLE);
  await app.edit(...TIDY);
  await app.press("Storage and backup", "Back up as a ZIP");
  await expect(app.panel).toContainText("rows and values that were deleted");
  const { name, bytes } = await app.receive();
  const fresh = await App.open(await (await browser.newContext()).newPage(), site);
  await fresh.attach({ name, text: bytes });
  await fresh.press("Approve restore");
  expect(await names(fresh)).toEqual(["Ada", "Cy"]);
  await fresh.press("Undo", "Approve undo");
  expect(await fresh.csv()).toBe(PEOPLE.text);
});

test("a WasmHatch ZIP restores, and its script runs", async ({ app }) => {
  await app.attach("tests/fixtures/with-script.zip");
  await app.press("Approve restore", /^Run /);
  await expect(app.button("Approve and save")).toBeEnabled();
  await expect(app.alert).toHaveCount(0);
});

test.describe("with no storage", () => {
  test.use({ serviceWorkers: "block" });
  test("the page works in memory and says so", async ({ page, site }) => {
    await page.route("**/engine.js", async (route) => {
      const script = await (await route.fetch()).text();
      await route.fulfill({
        contentType: "text/javascript",
        body: `navigator.storage.getDirectory = () => Promise.reject(new DOMException("", "SecurityError"));\n${script}`,
      });
    });
    const app = await App.open(page, site);
    await expect(page.getByText("nothing will be kept")).toBeVisible();
    await app.import(PEOPLE);
    await app.edit(TIDY[2]);
    expect(await app.csv()).not.toContain("Ben");
  });
});
