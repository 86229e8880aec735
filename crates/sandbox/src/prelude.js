// Runs in the sandbox before any script. It fixes the clock and chance, and turns QuickJS's silent wrong answers into errors.
(today, seed, write) => {
  "use strict";
  const midnight = Date.parse(today);
  const checked = (value) => {
    if (typeof value === "string" && !/^\d{4}-\d\d/.test(value)) {
      throw new RangeError(`"${value}" is not an ISO date. Read its column as dates first.`);
    }
    return value;
  };
  const Real = Date;
  const { parse } = Real;
  Real.now = () => midnight;
  Real.parse = (text) => parse(checked(text));
  globalThis.Date = Real.prototype.constructor = new Proxy(Real, {
    apply: () => new Real(midnight).toString(),
    construct: (_, parts) => new Real(...(parts.length ? parts.map(checked) : [midnight])),
  });
  globalThis.today = () => today;

  let state = BigInt(seed);
  Math.random = () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 11n) / 2 ** 53;
  };

  const refuse = (helper) => () => {
    throw new TypeError(`There are no locales here. Use ${helper} instead.`);
  };
  Number.prototype.toLocaleString = refuse('formatNumber(number, "#,##0.00")');
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    Real.prototype[name] = refuse('formatDate(date, "dd/mm/yyyy")');
  }
  const compare = globalThis.compareText;
  String.prototype.localeCompare = function (other) {
    return compare(String(this), String(other));
  };
  // The engine needs promises to exist, but nothing here ever runs what they schedule.
  delete globalThis.Promise;
  delete globalThis.queueMicrotask;
  const { stringify } = JSON;
  const log = (...parts) =>
    write(
      parts
        .map((part) => (typeof part === "object" ? stringify(part) : String(part)))
        .join(" ")
        .slice(0, 1000)
        .toWellFormed(),
    );
  globalThis.console = { log, info: log, warn: log, error: log };

  // The host draws the chart where it finds this mark.
  globalThis.chart = (chart) => `<!--chart ${stringify(chart).replaceAll(">", "\\u003e")}-->`;
  globalThis.escapeHtml = (text) =>
    String(text ?? "").replace(/[&<>"'|*_`[\]\\]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const field = (value) => (/[",\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
  globalThis.toCsv = (rows) =>
    rows.map((row) => `${row.map((value) => field(String(value ?? ""))).join(",")}\r\n`).join("");

  // What rows inherit, so that a misspelt column is an error and not a blank.
  return new Proxy(
    {},
    {
      get(plain, name) {
        if (typeof name === "symbol" || name === "toJSON" || name in plain) return plain[name];
        throw new ReferenceError(`There is no column "${name}".`);
      },
    },
  );
};
