import AxeBuilder from "@axe-core/playwright";
import { caseFile, expect, test } from "./support/fixtures.js";

const LEDGER = {
  name: "ledger.csv",
  text: `Ledger for March
Date,Details,Amount
,Opening balance,"1,000.00"
Rent,,
13/03/2025,Alder Ltd,-450.25
14/03/2025,Birch plc,-120.10
,Total for Rent,-570.35
Sales,,
15/03/2025,Cedar Inc,900.00
17/03/2025,Total Energies,75.50
,Total for Sales,975.50
,Closing balance,"1,405.15"
`,
};
const SUM = { op: "group", values: [{ fn: "sum", column: "Amount", as: "Sum" }] };

test("an opening balance is asked about, and the rows are checked against the file", async ({
  app,
}) => {
  await app.attach(LEDGER);
  await expect(app.panel).toContainText("The 4 rows add up to the file's closing balance");
  await app.press(/^Approve/);
  await app.preview(SUM);
  await expect(app.panel).toContainText("may be a balance");
  await app.press("It is a balance: leave it out");
  expect((await app.rows()).join()).toContain("405.15");
  expect((await app.rows()).join()).not.toContain("1,405.15");
});

test("a click changes a role, which lasts through a reload", async ({ app }) => {
  await app.import(LEDGER);
  const roles = app.page.getByTitle("Change what this row is");
  await expect(roles.first()).toHaveText("balance?");
  await roles.first().click();
  const menu = app.page.getByLabel("Row role", { exact: true });
  expect((await new AxeBuilder({ page: app.page }).analyze()).violations).toEqual([]);
  await menu.getByRole("button", { name: "Data" }).click();
  await app.settled();
  await app.press(/^Approve/);
  await app.reload();
  await expect(roles.first()).toHaveText("data");
  await app.preview(SUM);
  expect((await app.rows()).join()).toMatch(/1,?405\.15/);
});

test("a column is renamed in the preview, and a bad file does not hold up the rest", async ({
  app,
}) => {
  await app.attach(...["two_tables.csv", "damaged.zip"].map((name) => caseFile(`reading/${name}`)));
  await expect(app.panel).toContainText("damaged");
  await app.press(/^Customer/);
  await app.page.getByLabel("Name", { exact: true }).fill("Client");
  await app.page.keyboard.press("Enter");
  await app.settled();
  await app.press(/^Approve/);
  await expect(app.page.getByRole("button", { name: /^two_tables - table 2/ })).toBeVisible();
  expect(await app.csv()).toContain("Date,Client,Amount");
});
