import AxeBuilder from "@axe-core/playwright";
import { caseFile, expect, test } from "./support/fixtures.js";

const workbook = (name) => caseFile(`workbooks/${name}.xlsx`);

async function type(app, cell, text) {
  await app.cell(cell).first().click();
  await app.page.keyboard.type(`${text}\n`);
  await app.settled();
}

function engineRequests(app) {
  const requests = [];
  app.page.on("request", (request) => request.url().includes("recalc") && requests.push(request));
  return requests;
}

test("a new markup shows the new totals, and the saved workbook holds them", async ({
  app,
  onDisk,
}) => {
  const requests = engineRequests(app);
  await app.import(workbook("pricing"));
  await app.press(/^pricing - Rates/);
  expect(requests).toHaveLength(0);
  await type(app, "30%", "45%");
  const first = app.panel.locator(".figures li").first();
  await expect(first).toContainText("Revenue total: £851,264.56 → £898,633.60");
  expect((await new AxeBuilder({ page: app.page }).analyze()).violations).toEqual([]);
  await app.press("Approve changes", "Download");
  await expect(app.panel.getByRole("radio", { checked: true })).toHaveCount(0);
  await app.field("Your workbook, updated").check();
  await app.settled();
  await app.import(onDisk("saved.xlsx", (await app.receive()).bytes));
  await app.press(/^saved - Summary/);
  expect((await app.rows())[0]).toContain("457898.03");
});

test("a cell shows its formula, and takes a typed one", async ({ app }) => {
  await app.import(workbook("share"));
  await app.cell("ƒ 0.2").click();
  await expect(app.page.locator(".below .value")).toContainText("C5=B5/$B$1");
  await type(app, "ƒ 0.2", "=B5*2");
  await expect(app.panel).toContainText("=B5*2 (400)");
  await type(app, "ƒ 0.3", "=WEBSERVICE(A2)");
  await expect(app.alert).toContainText("never writes it");
});

test("a workbook without formulas never loads the engine", async ({ app }) => {
  const requests = engineRequests(app);
  await app.import(workbook("lastcol"));
  await type(app, "n1", "first");
  await app.press("Approve changes");
  await app.download("Your workbook, updated");
  expect(requests).toHaveLength(0);
});

test.describe(() => {
  test.use({ serviceWorkers: "block" });

  test("if the engine cannot be loaded, results need Excel until it can", async ({ app }) => {
    await app.page.route("**/recalc*", (route) => route.abort());
    await app.import(workbook("share"));
    await type(app, "100", "600");
    await expect(app.panel).toContainText("could not be worked out here");
    await app.page.unroute("**/recalc*");
    await type(app, "200", "700");
    await expect(app.panel.locator(".figures")).toContainText("1000 → 2000");
  });
});
