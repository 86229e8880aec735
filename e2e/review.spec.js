import AxeBuilder from "@axe-core/playwright";
import { expect, PEOPLE, test, TIDY } from "./support/fixtures.js";

test("three destructive changes among 100,000 harmless ones come first, and can be left out", async ({
  app,
}) => {
  const lost = new Set([41_000, 77_777, 99_001]);
  const emails = Array.from({ length: 100_003 }, (_, id) =>
    lost.has(id) ? `phone ${id}` : ` user${id}@example.com`,
  );
  const file = (list) => `id,email\n${list.map((email, id) => `${id},${email}\n`).join("")}`;
  await app.import({ name: "list.csv", text: file(emails) });
  await app.preview({
    op: "compute",
    column: "email",
    js: 'row => row.email.includes("@") ? row.email.trim() : ""',
  });
  const first = app.panel.locator(".group").first();
  await expect(first).toContainText("3 cells in “email” emptied");
  for (const id of lost) await expect(first.getByText(`phone ${id}`)).toBeInViewport();
  await app.press(/^Show: 3 cells/);
  expect(await app.rows()).toHaveLength(3);
  await first.getByRole("checkbox").click();
  await expect(app.sentence).toContainText("100,000 cells");
  await app.press("Approve changes");
  expect((await app.csv()) === file(emails.map((email) => email.trim()))).toBe(true);
});

test("one cell and one row are left out of a change", async ({ app }) => {
  await app.import(PEOPLE);
  await app.preview({ op: "change_case", columns: ["name"], to: "upper" }, TIDY[2]);
  await app.cell("Ada → ADA").click();
  await app.settled();
  await app.press("Leave out this cell");
  await app.cell("void").click();
  await app.settled();
  await app.press("Leave out this row", "Approve changes");
  expect((await app.rows()).map((row) => row.split("|")[0])).toEqual(["Ada", "Ben", "CY"]);
});

test("typing, composing, pasting and row edits make one draft, and leaving it asks first", async ({
  app,
  page,
}) => {
  await app.import(PEOPLE);
  await app.cell("Ada").click();
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", {
    text: "やまだ",
    selectionStart: 3,
    selectionEnd: 3,
  });
  await input.send("Input.insertText", { text: "山田" });
  await page.keyboard.press("Enter");
  await app.settled();
  await page.evaluate(() => navigator.clipboard.writeText("Bo\tbo@example.com\r\n"));
  await page.keyboard.press("Control+v");
  await app.settled();
  await page.keyboard.press("ArrowDown");
  await app.press("Delete rows");
  const asked = [];
  page.once("dialog", (dialog) => asked.push(dialog.message()) && dialog.dismiss());
  await app.press("Discard");
  page.once("dialog", (dialog) => asked.push(dialog.message()) && dialog.dismiss());
  await app.press("New script");
  expect(asked).toEqual([
    expect.stringContaining("by hand"),
    expect.stringContaining("not approved"),
  ]);
  await app.press("Approve changes");
  expect(await app.rows()).toEqual([
    "山田| ADA@canary.example |1|paid",
    "Bo|bo@example.com|2|void",
  ]);
  await expect(page.locator(".history li")).toHaveCount(2);
});

test("a new row is typed across with Tab, and Enter starts the next", async ({ app, page }) => {
  await app.import({ name: "t.csv", text: "name,city,qty\nAda,Bern,1\n" });
  await app.press("Add a row", "Add a row");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.type("Ben");
  for (const key of ["Tab", "Tab", "2", "Enter", "C", "y", "Tab", "Escape", "Tab"])
    await page.keyboard.press(key);
  await expect(page.getByLabel(/^Cell: /)).not.toBeFocused();
  await app.settled();
  await app.press("Approve changes");
  expect(await app.rows()).toEqual(["Ada|Bern|1", "Ben||2", "Cy||"]);
});

test("a selection has its count and sum and copies, and viewing changes nothing", async ({
  app,
  page,
}) => {
  await app.import(PEOPLE);
  await app.cell("1").click();
  await page.keyboard.press("Control+Shift+ArrowDown");
  await expect(page.getByText("Count 3 · Sum 6")).toBeVisible();
  await page.keyboard.press("Control+c");
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^1\r?\n2\r?\n3/);
  await app.field("Find").fill("CY@");
  await page.keyboard.press("Enter");
  await expect(page.locator(".value")).toHaveText("cy@example.com");
  await app.press(/^qty/, "View descending");
  expect((await app.rows())[0]).toMatch(/^Cy/);
  expect(await app.csv()).toBe(PEOPLE.text);
});

test("two tables are compared by their key, and the review downloads", async ({ app }) => {
  await app.import({ name: "old.csv", text: "id,sum\nA,1.00\nB,2.00\nC,3.00\n" });
  await app.import({ name: "new.csv", text: "id,sum\nA,1.01\nC,4.00\n" });
  await app.press("Compare");
  await app.field("Ignore differences in numbers up to").fill("0.05");
  await app.press("Show differences");
  await expect(app.sentence).toHaveText("Changes 1 cell in “sum”, removes 1 row.");
  await app.press("Download a change report");
  expect((await app.receive()).bytes.toString()).toMatch(/3\.00,4\.00/);
});

test("the scrollbar reaches row 5,000,000, and the wheel still moves by rows", async ({
  app,
  page,
  onDisk,
}) => {
  await app.attach(onDisk("tall.csv", `n,x\n${"1,a\n".repeat(4_999_999)}2,last\n`));
  await app.scrollTo(1);
  await expect(app.cell("last")).toBeInViewport();
  await expect(page.getByRole("rowheader").last()).toHaveText("5,000,000");
  await app.cell("last").hover();
  await page.mouse.wheel(0, -280);
  await expect(page.getByRole("rowheader").last()).toHaveText(/4,999,99[01]/);
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing on any main screen, in the ${colorScheme} theme`, async ({
    app,
    page,
  }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const screens = {
      welcome: () => {},
      import: () => app.press("Try a messy sample"),
      table: () => app.press("Approve import"),
      menu: () => app.press(/^Email/),
      form: () => app.press("Keep rows where…"),
      request: async () => (
        await app.press("Cancel"),
        await app.field("What should change?").fill("tidy"),
        app.button("Approve and copy").waitFor()
      ),
      review: () =>
        app.preview(
          { op: "trim" },
          { op: "dedupe" },
          { op: "calculate", column: "Total", formula: "[Qty] * [Price]" },
        ),
      download: () => app.press("Approve changes", "Download"),
      storage: () => app.press("Cancel", "Storage and backup"),
      ledger: () => app.press("Ledger"),
      sent: () => app.press("What was sent"),
      connect: () => app.press("From the web"),
      script: () => app.press("Cancel", "New script"),
    };
    for (const [name, reach] of Object.entries(screens)) {
      await reach();
      const { violations } = await new AxeBuilder({ page }).analyze();
      expect
        .soft(
          violations.map(
            ({ id, nodes }) => `${name}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
          ),
        )
        .toEqual([]);
    }
  });
}

test("the scroll position and the cell's text follow a change of table", async ({ app, page }) => {
  await app.import(
    { name: "long.csv", text: `n,x\n${"1,first\n".repeat(500)}` },
    { name: "other.csv", text: `m,y\n${"7,second\n".repeat(500)}` },
  );
  await app.press(/^long/);
  await app.scrollTo(1);
  await app.press(/^other/);
  await expect(page.locator(".value")).toHaveText("7");
  await expect(page.getByRole("rowheader").first()).toHaveText("1");
});

test("a summary by month is made, approved and left by keyboard, beside its table", async ({
  app,
  page,
}) => {
  await app.import({
    name: "bank.csv",
    text: "Date;Amount\n31.01.2025;1.250,50\n01.02.2025;7\n02.02.2025;0,5\n",
  });
  await app.press(/^Date/, "Month, quarter or year of a date");
  await app.field("New column").fill("Month");
  await app.press("Preview", /Month text/, "Summarise by group");
  await app.field("Of column").selectOption("Amount");
  await app.press("Preview");
  await page.keyboard.press("Control+Enter");
  await expect(app.button("Approve changes")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect.poll(() => app.rows()).toEqual(["2025-01|1.250,50", "2025-02|7,50"]);
  await expect(page.getByLabel(/^Cell: /)).toBeFocused();
  await expect(app.button(/^bank 3 rows/)).toBeVisible();
});
