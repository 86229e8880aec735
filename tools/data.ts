// Seeded tables, for the browser tests and the benchmarks.

export type Shape = "mixed" | "numeric" | "prose";
export type Row = (string | number)[];

function generator(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

const FIRST = "Ada Ben Chloé Diego Emi Farid Grace Hugo Ines Jo Kofi Lena Mei Noor Omar Pia".split(
  " ",
);
const LAST = "Okafor Carter Martin Ruiz Sato Haddad Novak Silva Murphy Petrov Berg Rossi".split(
  " ",
);
const CITIES = "Lagos Leeds Lyon Madrid Osaka Cork Porto Oslo Quito Perth Graz Turin".split(" ");
const STATUSES = "paid paid paid paid paid open open late draft void".split(" ");
const WORDS =
  "請求書 支払い 確認 注文 счёт оплата доставка клиент παραγγελία τιμολόγιο 订单 发票 주문 배송".split(
    " ",
  );

/** Every shape has `id`, `email`, `city` and `amount`, which the benchmarks' steps use. */
export function* rows(shape: Shape, count: number, seed = 1): Generator<Row> {
  const random = generator(seed);
  const pick = (list: string[]): string => list[random(list.length)] ?? "";
  const two = (number: number): string => String(number).padStart(2, "0");
  const prose = (words: number): string =>
    Array.from({ length: words }, () => pick(WORDS) + pick([" ", " ", " ", ", ", ' "x" ']))
      .join("")
      .trim();
  const rest: Record<Shape, [string[], () => Row]> = {
    mixed: [
      ["name", "date", "qty", "status", "zip", "note"],
      () => [
        `${pick(FIRST)} ${pick(LAST)}`,
        `2026-${two(1 + random(12))}-${two(1 + random(28))}`,
        1 + random(40),
        pick(STATUSES),
        `Z${10_000 + random(90_000)}`,
        random(4) === 0 ? "call first, then ship" : "",
      ],
    ],
    numeric: [
      Array.from({ length: 26 }, (_, index) => `m${index + 1}`),
      () => Array.from({ length: 26 }, () => random(1_000_000) / 100),
    ],
    prose: [["subject", "body"], () => [prose(3), `${prose(6)}\n${prose(6)}`]],
  };
  const [names, more] = rest[shape];
  yield ["id", "email", "city", "amount", ...names];
  for (let id = 1; id <= count; id += 1) {
    const email = `${pick(LAST)}${random(count / 4)}@example.com`;
    yield [
      id,
      [` ${email}`, email.toUpperCase()][random(10)] ?? email.toLowerCase(),
      pick(CITIES),
      random(500_000) / 100,
      ...more(),
    ];
  }
}

export function csv(table: Iterable<Row>): Buffer {
  const field = (cell: string | number): string | number =>
    typeof cell === "string" && /[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  return Buffer.concat(Array.from(table, (row) => Buffer.from(`${row.map(field).join(",")}\n`)));
}
