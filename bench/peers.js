// The peers, bundled into one page. Each job is given the attached files, and returns its time and a sample of its result.
import * as duckdb from "@duckdb/duckdb-wasm";
import ExcelJS from "exceljs/dist/exceljs.min.js";
import { HyperFormula } from "hyperformula";
import { newQuickJSWASMModule, newVariant, RELEASE_SYNC } from "quickjs-emscripten";
import * as XLSX from "xlsx";

const files = () => document.querySelector("input").files;
const places = (count) => [0, Math.floor(count / 2), count - 1];
const sample = (rows, columns) => [
  rows.length,
  ...places(rows.length).flatMap((place) => columns.map((column) => rows[place][column])),
];
const rowsOf = (bytes) => {
  const book = XLSX.read(bytes, { dense: true });
  return XLSX.utils.sheet_to_json(book.Sheets[book.SheetNames[0]], { header: 1 });
};

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}

globalThis.peers = {
  /** The file holds each sheet's rows as JSON. The edit is to the first price. */
  async HyperFormula({ price }) {
    const sheets = JSON.parse(await files()[0].text());
    const options = { licenseKey: "gpl-v3", maxRows: 1_048_576, useColumnIndex: true };
    const [ms, book] = await timed(() => HyperFormula.buildFromSheets(sheets, options));
    const sums = () => book.getSheetValues(book.getSheetId("Summary")).slice(1);
    const before = sample(sums(), [1]);
    const cell = { sheet: book.getSheetId("Prices"), row: 1, col: 1 };
    const [editing] = await timed(() => book.setCellContents(cell, price));
    return { ms, editing, sample: [...before, ...sample(sums(), [1])] };
  },

  async "DuckDB-Wasm"({ sql, order, columns }) {
    const database = new duckdb.AsyncDuckDB(
      new duckdb.VoidLogger(),
      new Worker("duckdb/duckdb-browser-eh.worker.js"),
    );
    await database.instantiate(new URL("duckdb/duckdb-eh.wasm", location).href);
    const connection = await database.connect();
    const load = async (name, file) => {
      await database.registerFileBuffer(`${name}.csv`, new Uint8Array(await file.arrayBuffer()));
      await connection.query(`CREATE TABLE ${name} AS SELECT * FROM read_csv('${name}.csv')`);
    };
    let [ms] = await timed(() => load(sql ? "t" : "result", files()[0]));
    if (files()[1]) await load("tiers", files()[1]);
    if (sql) [ms] = await timed(() => connection.query(`CREATE TABLE result AS ${sql}`));
    const result = await connection.query(
      `SELECT ${columns.map((name) => `coalesce(${name}::VARCHAR, '') AS ${name}`)} FROM result ORDER BY result.${order ?? "rowid"}`,
    );
    return {
      ms,
      sample: [
        result.numRows,
        ...places(result.numRows).flatMap((place) =>
          columns.map((name) => result.get(place)[name]),
        ),
      ],
    };
  },

  async SheetJS({ write }) {
    const [ms, rows] = await timed(async () => rowsOf(await files()[0].arrayBuffer()));
    if (!write) return { ms, sample: sample(rows.slice(1), [0, 1, 3]) };
    const [writing, bytes] = await timed(() => {
      const book = XLSX.utils.book_new();
      XLSX.utils.book_append_sheet(book, XLSX.utils.aoa_to_sheet(rows, { dense: true }));
      return XLSX.write(book, { type: "array", bookType: "xlsx", compression: true });
    });
    return { ms: writing, bytes: bytes.byteLength, sample: sample(rows.slice(1), [0, 1, 3]) };
  },

  async ExcelJS({ save }) {
    const [ms, sheet] = await timed(async () => {
      const book = await new ExcelJS.Workbook().xlsx.load(await files()[0].arrayBuffer());
      if (save) {
        book.worksheets[0]
          .getColumn(2)
          .eachCell((cell, row) => void (row > 1 && (cell.value = cell.value.toUpperCase())));
        await book.xlsx.writeBuffer();
      }
      return book.worksheets[0];
    });
    return { ms, sample: sample(sheet.getSheetValues().slice(2), [1, 2, 4]) };
  },

  async "quickjs-emscripten"({ js }) {
    const [names, ...lists] = rowsOf(await files()[0].arrayBuffer());
    const rows = lists.map((list) =>
      Object.fromEntries(names.map((name, index) => [name, list[index] ?? null])),
    );
    const quickjs = await newQuickJSWASMModule(
      newVariant(RELEASE_SYNC, { wasmLocation: "quickjs/emscripten-module.wasm" }),
    );
    const [ms, result] = await timed(() => {
      const context = quickjs.newContext();
      context.setProp(context.global, "input", context.newString(JSON.stringify(rows)));
      const output = context.evalCode(
        `const f = ${js}; const rows = JSON.parse(input); for (const row of rows) row.email = f(row); JSON.stringify(rows)`,
      );
      return JSON.parse(context.getString(context.unwrapResult(output)));
    });
    return { ms, sample: sample(result, ["id", "email", "amount"]) };
  },
};
