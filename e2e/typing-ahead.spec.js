// Keys mean the same whether or not the engine has caught up with the ones before.
import { App } from "../tools/app.ts";
import { caseFile, expect, test } from "./support/fixtures.js";
import { keys, slowKeys } from "./support/keys.js";

const ITEMS = caseFile("editing/mine.csv");
const SEQUENCES = Number(process.env.KEY_SEQUENCES ?? 2);

const CASES = [
  ["a word is added to", "<F2>s<Enter>", ["Desk → Desks|100"]],
  ["a letter is rubbed out", "<F2><Backspace><Enter>", ["Desk → Des|100"]],
  ["the start is typed at", "<F2><Home>A <Enter>", ["Desk → A Desk|100"]],
  ["a cell is opened and left", "<F2><ArrowLeft><Enter>", ["Desk|100"]],
  ["an edit is given up", "<F2><Backspace>x<Escape>", ["Desk|100"]],
  ["a figure is corrected", "<End><F2><ArrowLeft>5<Enter>", ["Desk|100 → 1050"]],
  [
    "what was just typed is copied",
    "Bed<Enter><ArrowUp><Control+c><ArrowDown><Control+v>",
    ["Desk → Bed|100", "Lamp → Bed|20"],
  ],
  [
    "a cell is cut and pasted",
    "<Control+x><ArrowDown><Control+v>",
    ["Desk → blank|100", "Lamp → Desk|20"],
  ],
  [
    "the end is found below new rows",
    "<Control+ArrowDown><ArrowDown>Rug<Enter>Mat<Enter><Control+ArrowDown><ArrowDown>Bin<Enter>",
    ["Desk|100", "Lamp|20", "Chair|55", "Rug|", "Mat|", "Bin|"],
  ],
  [
    "the end is found below pasted rows",
    "<Shift+ArrowDown><Control+c><Control+ArrowDown><ArrowDown><Control+v>" +
      "<Control+ArrowDown><ArrowDown>Bin<Enter>",
    ["Desk|100", "Lamp|20", "Chair|55", "Desk|", "Lamp|", "Bin|"],
  ],
  [
    "a record stays whole after the row above it is taken back",
    "<Control+ArrowDown><ArrowDown>Rug<Enter>Mat<Enter><Control+z>Bin<Tab>4<Enter>",
    ["Desk|100", "Lamp|20", "Chair|55", "Rug|", "Bin|4"],
  ],
];

for (const [name, text, firstRows] of CASES) {
  test(`ahead of the engine, ${name}`, async ({ app }) => {
    await app.import(ITEMS);
    await app.cell("Chair").click();
    await keys(app, `<Control+Home>${text}`);
    expect((await app.rows()).slice(0, firstRows.length)).toEqual(firstRows);
  });
}

test("an edit that is still open when the cell's text arrives keeps its caret", async ({ app }) => {
  await app.import(ITEMS);
  await app.cell("Desk").click();
  await keys(app, "<ArrowDown><F2><ArrowLeft>😀<Shift+ArrowRight>");
  await expect(app.page.locator(".editor")).toHaveValue("Lam😀p");
  await keys(app, "b<Enter>");
  expect((await app.rows())[1]).toBe("Lamp → Lam😀b|20");
});

test("rows pasted from elsewhere are not typed over", async ({ app, page }) => {
  await app.import(ITEMS);
  await app.cell("Chair").click();
  await page.evaluate(() => navigator.clipboard.writeText("Rug\t8\r\nMat\t9\r\n"));
  await keys(app, "<ArrowDown><Control+v><Control+ArrowDown><ArrowDown>Bin<Enter>");
  expect((await app.rows()).slice(3)).toEqual(["Rug|8", "Mat|9", "Bin|"]);
});

test("a cut in a cell that has not opened yet is refused aloud", async ({ app }) => {
  await app.import(ITEMS);
  await app.cell("Desk").click();
  await keys(app, "<ArrowDown><F2><Shift+Home><Control+x><Enter>");
  await expect(app.alert).toContainText("nothing was copied or cut");
  expect((await app.rows())[1]).toBe("Lamp|20");
});

test("a refusal is not hidden by the keys that were pressed after it", async ({ app, page }) => {
  await app.import(ITEMS);
  await app.cell("100").click();
  await page.evaluate(() => navigator.clipboard.writeText("1\t2"));
  await keys(app, "<Control+v><ArrowDown>7<Enter>");
  await expect(app.alert).toContainText("last column");
  await keys(app, "8<Enter>");
  await expect(app.alert).toHaveCount(0);
  expect(await app.rows()).toEqual(["Desk|100", "Lamp|20 → 7", "Chair|55 → 8"]);
  for (let attempt = 0; attempt < 2; attempt++) {
    await app.cell("100").click();
    await keys(app, "<Control+v>");
    await expect(app.alert).toContainText("last column");
    await app.press("Dismiss");
  }
});

for (const press of [keys, slowKeys]) {
  test(`Up stays within a cell that is being corrected, with ${press.name}`, async ({ app }) => {
    await app.import({ name: "a.csv", text: 'Id,Address\n1,Leeds\n2,"High St\nYork"\n' });
    await app.cell("Leeds").click();
    await press(app, "<ArrowDown><F2><ArrowUp><End>reet<Enter>");
    await app.press("Approve changes");
    expect(await app.csv()).toBe('Id,Address\n1,Leeds\n2,"High Street\nYork"\n');
  });
}

test("Ctrl+Enter waits for Approve, unless the user has gone on typing", async ({ app }) => {
  await app.import(ITEMS);
  await app.cell("Desk").click();
  await keys(app, "Bed<Control+Enter><ArrowDown>");
  await expect(app.button("Approve changes")).toBeEnabled();
  await expect(app.page.locator(".editor")).toBeFocused();
  await keys(app, "Rug<Control+Enter>");
  await expect(app.button("Approve changes")).toBeFocused();
  expect(await app.rows()).toEqual(["Desk → Bed|100", "Lamp → Rug|20", "Chair|55"]);
});

const MOVES = ["<ArrowUp>", "<ArrowDown>", "<ArrowLeft>", "<ArrowRight>", "<Control+End>"];
const ENDINGS = ["<Enter>", "<Tab>", "<Shift+Tab>", "<Shift+Enter>", "<Escape>"];
const CARET_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"].flatMap(
  (key) => [`<${key}>`, `<Shift+${key}>`],
);
const IN_A_CELL = [...CARET_KEYS, "<Backspace>", "<Delete>", "<Control+a>", "x", "yz", "é"];

function randomKeys(seed) {
  let state = seed * 7919;
  const pick = (choices) => {
    state = (state * 48271) % 2147483647;
    return choices[state % choices.length];
  };
  const amend = () => [1, 2, 3, 4].map(() => pick(IN_A_CELL)).join("");
  const gestures = [
    () => pick(MOVES),
    () => pick(["Rug", "Mat", "Bin"]) + pick([...ENDINGS, "<ArrowUp>", "<ArrowDown>"]),
    () => `<F2>${amend()}${pick(ENDINGS)}`,
    () => `<F2>${amend()}${pick(ENDINGS)}`,
    () => "<Delete>",
  ];
  return Array.from({ length: 12 }, () => pick(gestures)()).join("");
}

for (let seed = 1; seed <= SEQUENCES; seed++) {
  test(`random keys leave the same cells at any speed, seed ${seed}`, async ({ app, site }) => {
    const text = `Bed<Enter>${randomKeys(seed)}`;
    await app.import(ITEMS);
    const other = await App.open(await app.page.context().newPage(), site);
    await other.cell("Desk").click();
    await slowKeys(other, text);
    await app.page.bringToFront();
    await app.cell("Desk").click();
    await keys(app, text);
    expect(await app.rows(), text).toEqual(await other.rows());
    expect(await app.rows()).not.toEqual(["Desk|100", "Lamp|20", "Chair|55"]);
  });
}
