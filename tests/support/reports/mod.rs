//! Dresses a known table as reports do. Amounts are in cents.

mod dice;
mod words;

use dice::Dice;
use words::{LANGUAGES, Word};

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Group,
    Date,
    Reference,
    Text,
    Quantity,
    Amount,
    Balance,
}

pub struct Report {
    pub text: String,
    /// The name of the column to add up.
    pub amount: String,
    pub sum: i64,
    /// The lines that hold records, from 0.
    pub records: Vec<u32>,
}

struct Writer {
    dice: Dice,
    words: Vec<String>,
    fields: Vec<Field>,
    has_decimal_comma: bool,
    is_round: bool,
    is_signed: bool,
    /// Where totals have their label, if they have one.
    label_place: Option<usize>,
    /// What each page starts with.
    top: Vec<Vec<String>>,
    page_length: Option<usize>,
    carries_forward: bool,
    lines: Vec<Vec<String>>,
    records: Vec<u32>,
    amounts: Vec<i64>,
    opening: i64,
}

impl Writer {
    fn word(&self, word: Word) -> String {
        self.words[word as usize].clone()
    }

    fn money(&self, cents: i64) -> String {
        let (mark, thousands) = if self.has_decimal_comma {
            (',', ".")
        } else {
            ('.', ",")
        };
        let whole = table::text::grouped(cents.abs() / 100).replace(',', thousands);
        format!(
            "{}{whole}{mark}{:02}",
            if cents < 0 { "-" } else { "" },
            cents.abs() % 100
        )
    }

    fn place(&self, field: Field) -> Option<usize> {
        self.fields.iter().position(|own| *own == field)
    }

    fn sum(&self) -> i64 {
        self.amounts.iter().sum()
    }

    fn line_with(&self, label: String, field: Field, figure: String) -> Vec<String> {
        let mut cells = vec![String::new(); self.fields.len()];
        if let Some(place) = self.label_place {
            cells[place] = label;
        }
        cells[self.place(field).unwrap()] = figure;
        cells
    }

    fn figure(&mut self, label: String, cents: i64) {
        self.lines
            .push(self.line_with(label, Field::Amount, self.money(cents)));
    }

    fn balance(&mut self, word: Word) {
        let field = self
            .place(Field::Balance)
            .map_or(Field::Amount, |_| Field::Balance);
        self.lines.push(self.line_with(
            self.word(word),
            field,
            self.money(self.opening + self.sum()),
        ));
    }

    fn rule(&mut self, chance: usize) {
        if self.dice.percent(chance) {
            let width = self.dice.pick(&[1, self.fields.len()]);
            self.lines
                .push(vec![self.dice.pick(&["-", "=", "*"]).repeat(8); width]);
        }
    }

    fn gap(&mut self, chance: usize) {
        if self.dice.percent(chance) {
            self.lines.push(Vec::new());
        }
    }

    fn turn_page(&mut self) {
        let count = self.amounts.len();
        if count == 0
            || self
                .page_length
                .is_none_or(|length| !count.is_multiple_of(length))
        {
            return;
        }
        if self.carries_forward {
            self.balance(Word::Carried);
        }
        self.gap(50);
        self.lines.extend(self.top.clone());
        if self.carries_forward {
            self.balance(Word::Brought);
        }
    }

    fn record(&mut self, group: &str) {
        self.turn_page();
        let size = match self.is_round {
            true => 5_000 * (1 + self.dice.below(40)),
            false => 100 + self.dice.below(250_000),
        } as i64;
        let repeats = self
            .amounts
            .last()
            .copied()
            .filter(|_| self.dice.percent(4));
        self.amounts.push(
            repeats.unwrap_or(if self.is_signed && self.dice.percent(60) {
                -size
            } else {
                size
            }),
        );
        let count = self.amounts.len();
        let mut cells = Vec::new();
        for field in self.fields.clone() {
            cells.push(match field {
                Field::Group => group.to_owned(),
                Field::Date => format!("{}.{:02}.2025", 13 + count % 15, 1 + count / 15 % 12),
                Field::Reference if self.dice.percent(20) => String::new(),
                Field::Reference => format!("R-{}", 1_000 + count),
                Field::Text if self.dice.percent(1) => format!("Total {}", self.dice.word()),
                Field::Text => self.dice.word(),
                Field::Quantity => (1 + self.dice.below(9)).to_string(),
                Field::Amount => self.money(self.amounts[count - 1]),
                Field::Balance => self.money(self.opening + self.sum()),
            });
        }
        self.records.push(self.lines.len() as u32);
        self.lines.push(cells);
    }

    fn group(&mut self, depth: usize, style: &GroupStyle) {
        let name = self.dice.word();
        let before = self.sum();
        let head = self.lines.len();
        if style.has_headings || style.is_above {
            self.lines.push(vec![name.clone()]);
        }
        for _ in 0..if depth > 1 { 1 + self.dice.below(3) } else { 0 } {
            self.group(depth - 1, style);
        }
        for _ in 0..if depth == 1 {
            1 + self.dice.below(6)
        } else {
            0
        } {
            self.record(if style.has_headings { "" } else { &name });
        }
        let label = match style.is_named {
            true => format!("{} {name}", self.word(Word::Subtotal)),
            false => self.word(Word::Subtotal),
        };
        if style.is_above {
            self.lines[head] = self.line_with(name, Field::Amount, self.money(self.sum() - before));
        } else {
            self.rule(style.rules);
            self.figure(label, self.sum() - before);
        }
        self.gap(style.gaps);
    }

    fn other_table(&mut self) {
        self.lines.push(vec![self.dice.word()]);
        let width = 2 + self.dice.below(2);
        let names = (0..width).map(|_| self.dice.word()).collect();
        self.lines.push(names);
        for _ in 0..2 + self.dice.below(3) {
            let mut cells = vec![self.dice.word()];
            for _ in 1..width {
                let cents = self.dice.below(90_000) as i64;
                cells.push(self.money(cents));
            }
            self.lines.push(cells);
        }
    }

    fn foot(&mut self, has_balances: bool) {
        let has_total = self.dice.percent(70);
        if has_total {
            self.gap(25);
            self.rule(25);
            self.figure(self.word(Word::Total), self.sum());
        }
        if has_balances {
            self.balance(Word::Closing);
        }
        let count = self.amounts.len() as i64;
        if has_total && self.dice.percent(20) {
            self.gap(50);
            let average = (self.sum() as f64 / count as f64).round() as i64;
            self.figure(self.word(Word::Average), average);
            self.lines.push(self.line_with(
                self.word(Word::Count),
                Field::Amount,
                count.to_string(),
            ));
        }
        if self.dice.percent(25) {
            self.gap(100);
            self.lines.push(vec![format!(
                "{} {} 31.12.2025",
                self.dice.word(),
                self.dice.word()
            )]);
        }
        if self.dice.percent(15) {
            self.gap(100);
            self.other_table();
        }
    }
}

struct GroupStyle {
    has_headings: bool,
    is_above: bool,
    is_named: bool,
    rules: usize,
    gaps: usize,
}

fn writer(seed: u64) -> Writer {
    use Field::*;
    let mut dice = Dice::new(seed);
    let words = match dice.percent(33) {
        true => (0..13)
            .map(|index| dice.word() + &"a".repeat(index % 5))
            .collect(),
        false => dice.pick(&LANGUAGES).split('|').map(String::from).collect(),
    };
    let layouts: [&[Field]; 7] = [
        &[Date, Text, Amount],
        &[Date, Text, Amount, Balance],
        &[Date, Reference, Text, Amount, Balance],
        &[Date, Reference, Text, Quantity, Amount],
        &[Group, Date, Text, Amount],
        &[Group, Text, Quantity, Amount],
        &[Text, Amount],
    ];
    let fields = dice.pick(&layouts).to_vec();
    let text = fields.iter().position(|field| *field == Text);
    Writer {
        words,
        has_decimal_comma: dice.percent(40),
        is_round: dice.percent(12),
        is_signed: fields.contains(&Date) && dice.percent(60),
        label_place: dice.pick(&[Some(0), Some(0), text, text, text, None]),
        top: Vec::new(),
        page_length: dice.percent(20).then(|| 5 + dice.below(8)),
        carries_forward: false,
        lines: Vec::new(),
        records: Vec::new(),
        amounts: Vec::new(),
        opening: 0,
        fields,
        dice,
    }
}

pub fn dressed(seed: u64) -> Report {
    let mut own = writer(seed);
    let has_running = own.fields.contains(&Field::Balance);
    let is_dated = own.fields.contains(&Field::Date);
    // An opening balance among the amounts is always asked about.
    let has_balances = own.dice.percent(if has_running { 60 } else { 2 }) && is_dated;
    own.opening = if has_balances || has_running {
        100_000 + own.dice.below(900_000) as i64
    } else {
        0
    };
    let depth = if has_running {
        0
    } else {
        own.dice.pick(&[0, 1, 1, 2, 3])
    };
    own.carries_forward = depth == 0 && is_dated && own.dice.percent(50);

    if own.dice.percent(8) {
        own.other_table();
        own.gap(100);
    }
    if own.dice.percent(60) {
        own.top
            .push(vec![format!("{} {}", own.dice.word(), own.dice.word())]);
        own.top.push(vec![own.word(Word::Page) + " 1"]);
    }
    own.lines.extend(own.top.clone());
    for _ in 0..own.dice.pick(&[0, 0, 0, 2, 9]) {
        let values = [
            own.dice.word(),
            "01.01.2025".into(),
            own.money(123_456),
            "40211234".into(),
        ];
        let label = own.dice.word() + own.dice.pick(&[":", ":", ""]);
        own.lines
            .push(vec![label, values[own.dice.below(4)].clone()]);
        own.gap(if own.fields.len() == 2 { 100 } else { 15 });
    }
    own.gap(50);
    let mut header = Vec::new();
    for field in own.fields.clone() {
        header.push(match field {
            Field::Date => own.word(Word::Date),
            Field::Text => own.word(Word::Text),
            Field::Amount => own.word(Word::Amount),
            Field::Balance => own.word(Word::Balance),
            _ => own.dice.word() + "u",
        });
    }
    own.top.push(header.clone());
    own.lines.push(header);
    own.rule(20);
    if has_balances {
        own.balance(Word::Opening);
    }
    let style = GroupStyle {
        has_headings: own.dice.percent(55),
        is_above: own.dice.percent(8) && own.label_place.is_some(),
        is_named: own.dice.percent(50),
        rules: own.dice.pick(&[0, 0, 100]),
        gaps: own.dice.pick(&[0, 100]),
    };
    match depth {
        0 => (0..3 + own.dice.below(25)).for_each(|_| own.record("Ward")),
        _ => (0..2 + own.dice.below(3)).for_each(|_| own.group(depth, &style)),
    }
    own.foot(has_balances);
    own.finish()
}

/// A plain table in which a value equals the sum of some rows just above it, or of all of them.
pub fn with_coincidence(seed: u64) -> Report {
    let mut own = writer(seed);
    own.fields.retain(|field| *field != Field::Balance);
    own.page_length = None;
    let amount = own.place(Field::Amount).unwrap();
    let names = (0..own.fields.len()).map(|index| own.dice.word() + &"e".repeat(index + 1));
    let mut header: Vec<String> = names.collect();
    header[amount] = own.word(Word::Amount);
    own.lines.push(header);
    let length = 4 + own.dice.below(20);
    let planted = 2 + own.dice.below(length - 2);
    for index in 0..length {
        own.record("Ward");
        if index == planted {
            let start = own.dice.below(index - 1) * own.dice.below(2);
            own.amounts[index] = own.amounts[start..index].iter().sum();
            own.lines[index + 1][amount] = own.money(own.amounts[index]);
            if !own.fields.contains(&Field::Date) {
                // With no date, a line that is called a total and is one cannot be anything else.
                let text = own.place(Field::Text).unwrap();
                own.lines[index + 1][text] = own.dice.word();
            }
        }
    }
    own.finish()
}

impl Writer {
    fn finish(mut self) -> Report {
        let separator = if self.has_decimal_comma {
            ";"
        } else {
            self.dice.pick(&[",", ",", "\t"])
        };
        let width = if self.dice.percent(50) {
            self.fields.len()
        } else {
            0
        };
        let quoted = |cell: &String| {
            if cell.contains(separator) {
                format!("\"{cell}\"")
            } else {
                cell.clone()
            }
        };
        let line = |cells: &Vec<String>| {
            let mut cells: Vec<String> = cells.iter().map(quoted).collect();
            cells.resize(cells.len().max(width), String::new());
            cells.join(separator) + "\n"
        };
        Report {
            text: self.lines.iter().map(line).collect(),
            amount: self.word(Word::Amount),
            sum: self.sum(),
            records: self.records,
        }
    }
}
