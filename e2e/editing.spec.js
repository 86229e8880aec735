// The keys and clicks of someone who is used to a spreadsheet.
import { App } from "../tools/app.ts";
import { caseFile, expect, test } from "./support/fixtures.js";
import { keys } from "./support/keys.js";

const input = (name) => caseFile(`editing/${name}`);

async function centre(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

test("rows stay put in a sorted view until it is applied again", async ({ app }) => {
  await app.import(input("stock.csv"));
  await app.press(/^Qty/, "View ascending");
  await app.cell("10").click();
  await keys(app, "99<Tab>recount<Enter>");
  await app.press("Insert rows above");
  await keys(app, "<Home>N1<Enter>");
  await app.press("Add a row");
  await keys(app, "N2<Enter>");
  const rows = await app.rows();
  expect(rows.slice(0, 3)).toEqual([
    "B2|Banana|10 → 99|closed → recount|n2",
    "N1||||",
    "D4|Date|20|open|n4",
  ]);
  expect(rows.at(-1)).toBe("N2||||");
  await app.press("Apply again");
  expect((await app.rows())[0]).toMatch(/^D4/);
});

test("Enter on the last row goes on to a new one, and arrows end the typing", async ({ app }) => {
  await app.import(input("mine.csv"));
  await app.cell("Chair").click();
  await keys(app, "Stool<Enter>Rug<ArrowRight>8<ArrowLeft><ArrowDown>Mat<Tab>9<Enter>Bin<Enter>");
  await keys(app, "<ArrowUp><F2><ArrowLeft>ee<Enter>");
  await app.press("Approve changes");
  expect((await app.rows()).slice(2)).toEqual(["Stool|55", "Rug|8", "Mat|9", "Bieen|"]);
});

test("Tab goes on from the last column to the next row", async ({ app }) => {
  await app.import(input("mine.csv"));
  await app.cell("Chair").click();
  await keys(app, "<ArrowDown>Rug<Tab>8<Tab>Mat<Tab>9<Enter>");
  expect((await app.rows()).slice(3)).toEqual(["Rug|8", "Mat|9"]);
});

test("a double click opens its own cell, although its first press widens a column", async ({
  app,
  page,
}) => {
  await app.import(input("stock.csv"));
  await app.cell("A1").click();
  await keys(app, "A rather long code");
  await page.mouse.click(...(await centre(app.cell("50"))));
  await app.settled();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await keys(app, "5<Enter>");
  expect((await app.rows())[2]).toBe("C3|Cherry|50 → 505|open|n3");
});

test("cut, paste over a selection, undo and redo work on edits and on steps", async ({
  app,
  page,
}) => {
  await app.import(input("mine.csv"));
  await app.cell("100").click();
  await keys(app, "<Control+x>");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toMatch(/^100/);
  await keys(app, "<ArrowDown><Shift+ArrowDown><Control+v>");
  const pasted = ["Desk|100 → blank", "Lamp|20 → 100", "Chair|55 → 100"];
  expect(await app.rows()).toEqual(pasted);
  await keys(app, "<Control+z><Control+z>");
  expect(await app.rows()).toEqual(["Desk|100", "Lamp|20", "Chair|55"]);
  await keys(app, "<Control+y><Control+Shift+Z>");
  await app.press(/^Item/, "Change case", "Preview");
  await expect(app.panel.locator(".steps > li")).toHaveCount(2);
  await keys(app, "<Control+z>");
  expect(await app.rows()).toEqual(pasted);
});

test("a selection is left out, and what is then typed in it stands", async ({ app }) => {
  await app.import(input("mine.csv"));
  await app.preview({ op: "calculate", column: "Cost", formula: "[Cost] * 2" });
  await app.cell("100 → 200").click();
  await keys(app, "<Shift+ArrowDown>");
  await app.press("Leave out these cells");
  await expect(app.panel.locator(".group")).toContainText("1 cell in “Cost”");
  await keys(app, "7<Enter>");
  await app.press("Approve changes");
  expect(await app.rows()).toEqual(["Desk|7", "Lamp|20", "Chair|110"]);
});

test("typing lands on its record when another tab sorts the table meanwhile", async ({
  app,
  context,
  site,
}) => {
  await app.import(input("mine.csv"));
  const other = await App.open(await context.newPage(), site);
  await app.cell("100").click();
  await keys(app, "12");
  await other.edit({ op: "sort", by: [{ column: "Cost" }] });
  await expect.poll(async () => (await app.rows())[0]).toBe("Lamp|20");
  await keys(app, "3<Enter>");
  expect(await app.rows()).toEqual(["Lamp|20", "Chair|55", "Desk|100 → 123"]);
});

test("the second press of a double click, or a held key, neither approves nor discards", async ({
  app,
  page,
}) => {
  await app.import(input("stock.csv"));
  const openForm = () => app.press(/^Item/, "Change case");
  const isStillUnapproved = async () => {
    await app.settled();
    await expect(app.button("Approve changes")).toBeEnabled();
    await expect(page.locator(".history li")).toHaveCount(1);
  };
  const covered = [];
  for (const name of ["Preview", "Cancel"]) {
    await openForm();
    const [x, y] = await centre(app.button(name));
    await page.mouse.click(x, y);
    await app.settled();
    covered.push(await page.evaluate((at) => document.elementFromPoint(...at).textContent, [x, y]));
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await isStillUnapproved();
  }
  expect(covered).toEqual([
    "Approve changes",
    expect.stringMatching(/^(Approve changes|Discard)$/),
  ]);

  await page.keyboard.down("Control");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Control");
  await expect(app.button("Approve changes")).toBeFocused();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await isStillUnapproved();
});

test("a form with a mistake stays open as it was filled in, and names the field", async ({
  app,
}) => {
  await app.import(input("stock.csv"));
  await app.press(/^Qty/, /^Round/);
  await app.field("Decimals").fill("two");
  await app.press("Preview");
  await expect(app.alert).toContainText("“Decimals” needs a whole number");
  await app.press("Cancel", "Rename this table");
  await app.field("New name").fill(" ");
  await app.press("Review");
  await expect(app.alert).toBeVisible();
  await expect(app.field("New name")).toHaveValue(" ");
});

test("Stop ends a step on 5,000,000 rows, offers no result and keeps the plan", async ({
  app,
  page,
  onDisk,
}) => {
  const rows = Array.from(
    { length: 5_000_000 },
    (_, row) => `k${(row * 7919) % 4_999_999},${row % 97}\n`,
  );
  await app.import(onDisk("tall.csv", `key,n\n${rows.join("")}`));
  await app.cell("k0").click();
  await keys(app, "typed<Enter>");
  await app.press("Add a step", "Calculate a column");
  await app.field("Column to fill").fill("slow");
  await page
    .getByLabel(/^Formula/)
    .fill('PROPER([key] & "x") & TEXT(DATE(2020, 1, 1) + [n], "mmm yyyy") & [n] / 7');
  await app.button("Preview").click();
  await app.button("Stop").click();
  await expect(page.getByRole("status")).toContainText("Stopped. Nothing was changed.");
  await app.settled();
  await expect(app.button("Approve changes")).toHaveCount(0);
  await expect(app.panel.locator(".steps > li")).toHaveCount(2);
  await app.press("Remove step 2", "Preview", "Approve changes");
  expect((await app.rows())[0]).toBe("typed|0");
});

test("a backup is restored beside what is there, after its date is shown", async ({ app }) => {
  await app.import(input("mine.csv"));
  await app.attach(input("rezipped-folder.zip"));
  await expect(app.panel).toContainText(/It was made on .*20\d\d/);
  await app.field("Add beside what is here").check();
  await app.settled();
  await app.press("Approve restore");
  await expect(app.button(/^mine 3 rows/)).toBeVisible();
  expect(await app.page.locator(".side > ul").first().locator("li").count()).toBeGreaterThan(2);
});
