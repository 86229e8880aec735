//! The lines under a header: the shape of each, and what each has been found to be.

use super::Lines;
use super::amounts::{Amounts, Purpose, Units, is_compact_date};
use super::derived::Derivation;
use super::hints::Hints;
use super::scan::Run;
use crate::find::bounds::View;
use foldhash::HashMap;
use origin::address::Area;
use table::{Role, RowId, Rows};

const SAMPLE_ROWS: usize = 300;
const MAX_LABEL_COLUMNS: usize = 64;
const MAX_HINTING_COLUMNS: usize = 8;
const MAX_AMOUNT_COLUMNS: usize = 32;

/// Which cells a line has. Each mask has a bit for each label column, or for each amount column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub labels: u64,
    /// The figures that records nearly always have, and it lacks.
    pub missing_figures: u64,
    /// It has text where dates or numbers belong.
    pub has_misfit: bool,
    pub names_total: bool,
    /// In a table of just labels and figures, lines whose labels start with the same word share a
    /// number here. Otherwise it is 0.
    pub mark: usize,
}

#[derive(Clone, Default)]
pub struct Line {
    pub row: RowId,
    pub shape: Shape,
    pub hints: Hints,
    pub has_figure: bool,
    pub is_after_gap: bool,
    /// A formula in it adds up its own column.
    pub has_sum_formula: bool,

    pub role: Role,
    pub in_doubt: bool,
    /// The user, or a running balance, has said what it is.
    pub is_settled: bool,
    /// It is among the lines that a sure total adds up.
    pub is_counted: bool,
    pub run: Option<Box<Run>>,
    pub derivation: Option<Box<Derivation>>,
    /// For a note, the line that it continues.
    pub continues: Option<usize>,
}

impl Line {
    pub fn is_data(&self) -> bool {
        self.role == Role::Data
    }

    /// Nothing has been found out about it for certain.
    pub fn is_open(&self) -> bool {
        !self.is_settled && (self.is_data() || self.in_doubt)
    }

    /// It is open, and no sure total counts it as data.
    pub fn is_free(&self) -> bool {
        self.is_open() && !(self.is_counted && self.is_data())
    }

    pub fn set(&mut self, role: Role) {
        self.role = role;
        self.in_doubt = false;
    }

    pub fn doubt(&mut self, role: Role) {
        self.role = role;
        self.in_doubt = true;
    }

    /// The first cell that names a summary speaks for the line.
    fn take_hints(&mut self, hints: Hints) {
        if self.hints == Hints::NONE || (hints.names_summary() && !self.hints.names_summary()) {
            self.hints = hints;
        }
    }
}

pub struct Body<'a> {
    pub view: &'a View<'a>,
    /// Called between passes over the lines, since work that stays silent for long is ended.
    pub still_working: &'a dyn Fn(),
    /// The header's last row.
    pub header: Option<RowId>,
    pub lines: Vec<Line>,
    pub amounts: Vec<Amounts>,
    /// The columns that describe a record.
    pub labels: Vec<(u32, Purpose)>,
    /// The shape of a record.
    pub usual: Shape,
    /// Among `labels`, those that hold dates.
    pub dates: u64,
    /// The running balance, among `amounts`.
    pub balance: Option<usize>,
}

impl<'a> Body<'a> {
    pub fn new(view: &'a View<'a>, lines: &Lines<'a>) -> Body<'a> {
        let (header, rows) = (lines.header.last().copied(), lines.body);
        let mut body = Body {
            view,
            still_working: lines.still_working,
            header,
            lines: lines_of(view, rows),
            amounts: Vec::new(),
            labels: Vec::new(),
            usual: Shape::default(),
            dates: 0,
            balance: None,
        };
        let wide_rows = rows.iter().copied().filter(|row| view.fill(*row) > 1);
        let sample: Vec<RowId> = wide_rows.take(SAMPLE_ROWS).collect();
        let rows = Rows::from(rows.to_vec());
        for column in view.columns.iter().copied() {
            (body.still_working)();
            let name = header.map_or("", |row| view.grid.cell(row, column).text);
            match Purpose::of(view, column, name, &sample) {
                purpose @ (Purpose::Amounts { .. } | Purpose::Lengths) => {
                    body.add_amounts(column, purpose, &rows)
                }
                Purpose::Rates => {}
                purpose => body.add_labels(column, purpose, &rows),
            }
        }
        body.find_usual_shape();
        body.mark_lines_of_numbers();
        if !body.has_dates() && body.usual.labels.count_ones() == 1 {
            body.mark_repeated_words();
        }
        body
    }

    fn add_labels(&mut self, column: u32, purpose: Purpose, rows: &Rows) {
        if self.labels.len() == MAX_LABEL_COLUMNS {
            return;
        }
        let bit = 1 << self.labels.len();
        let gives_hints = self.labels.len() < MAX_HINTING_COLUMNS;
        let found = self.view.grid.columns[column as usize]
            .cells
            .map(rows, |cell| {
                let is_misfit = !cell.is_blank() && purpose.is_misfit(cell);
                let is_text = is_misfit || (purpose == Purpose::Text && gives_hints);
                let hints = if is_text {
                    Hints::of(cell.text)
                } else {
                    Hints::NONE
                };
                (!cell.is_blank() && !is_misfit, is_misfit, hints)
            });
        for line in &mut self.lines {
            let (is_filled, is_misfit, hints) = found[line.row as usize];
            line.shape.labels |= if is_filled { bit } else { 0 };
            line.shape.has_misfit |= is_misfit;
            line.take_hints(hints);
        }
        self.dates |= if purpose == Purpose::Dates { bit } else { 0 };
        self.labels.push((column, purpose));
    }

    fn add_amounts(&mut self, column: u32, purpose: Purpose, rows: &Rows) {
        if self.amounts.len() == MAX_AMOUNT_COLUMNS {
            return;
        }
        let source = &self.view.grid.columns[column as usize];
        let values = source.cells.map(rows, |cell| purpose.read(cell));
        let amounts = Amounts::new(
            column,
            purpose,
            rows.iter().map(|row| values[*row as usize]),
        );
        let is_sum =
            |area: &Area| area.columns.contains(&column) && area.rows.start() < area.rows.end();
        // Without its result, only the formula can show that `B6+B7+B8` is a total.
        let is_spelt_out = |run: &crate::grid::FormulaRun| {
            let is_own = |area: &Area| area.columns == (column..=column);
            let areas = &run.reads.elsewhere;
            source.cells.get(*run.rows.start()).lacks_result()
                && areas.len() > 1
                && areas.iter().all(is_own)
        };
        let mut sums: Vec<_> = source.formulas.iter().collect();
        sums.retain(|run| {
            run.reads.own_row.is_empty()
                && (run.reads.elsewhere.iter().any(is_sum) || is_spelt_out(run))
        });
        for (index, line) in self.lines.iter_mut().enumerate() {
            line.has_figure |= amounts.get(index).is_some();
            if amounts.get(index).is_some() && sums.is_empty() {
                continue;
            }
            let cell = source.cells.get(line.row);
            line.has_sum_formula |=
                cell.tag.is_formula() && sums.iter().any(|run| run.rows.contains(&line.row));
            line.has_figure |= cell.tag.is_formula();
            if !cell.is_blank() && purpose.is_misfit(cell) {
                line.shape.has_misfit = true;
                line.take_hints(Hints::of(cell.text));
            }
        }
        self.amounts.push(amounts);
    }

    /// Subtotals can outnumber records, but records have more to say.
    fn find_usual_shape(&mut self) {
        let has_figures = self.lines.iter().any(|line| line.has_figure);
        let could_be_record = |line: &Line| {
            line.has_figure == has_figures
                && !line.shape.has_misfit
                && !line.hints.has(Hints::TOTAL)
        };
        let mut counts = HashMap::<u64, usize>::default();
        for line in self.lines.iter().filter(|line| could_be_record(line)) {
            *counts.entry(line.shape.labels).or_default() += 1;
        }
        let weight = |(labels, count): &(u64, usize)| {
            let richness = labels.count_ones() + 2 * (labels & self.dates).count_ones().min(1) + 1;
            (count * richness.pow(2) as usize, *labels)
        };
        let (labels, count) = counts.into_iter().max_by_key(weight).unwrap_or_default();
        self.usual.labels = labels;
        let is_usual =
            |(_, line): &(usize, &Line)| could_be_record(line) && line.shape.labels == labels;
        let usual_lines: Vec<usize> = self
            .lines
            .iter()
            .enumerate()
            .filter(is_usual)
            .map(|(index, _)| index)
            .collect();
        for (place, amounts) in self.amounts.iter().enumerate() {
            let filled = usual_lines
                .iter()
                .filter(|index| amounts.get(**index).is_some());
            // Debits and credits take turns, so neither is missed.
            let takes_turns_with = |other: &Amounts| {
                let both = usual_lines
                    .iter()
                    .map(|index| (amounts.get(*index), other.get(*index)));
                let mut given = both.filter(|(_, other)| other.is_some()).peekable();
                given.peek().is_some() && given.all(|(own, _)| own.is_none())
            };
            let least_share = if self.amounts.iter().any(takes_turns_with) || self.amounts.len() > 3
            {
                7
            } else {
                3
            };
            let is_expected = count > 1 && filled.count() * 10 >= count * least_share;
            for (index, line) in self.lines.iter_mut().enumerate() {
                let is_missing = is_expected && amounts.get(index).is_none();
                line.shape.missing_figures |= u64::from(is_missing) << place;
                line.shape.names_total = line.hints.has(Hints::TOTAL) || line.has_sum_formula;
            }
        }
    }

    /// A number may be a date or a name, but not on a line of nothing else. A statement's summary
    /// has its figures in those columns.
    fn mark_lines_of_numbers(&mut self) {
        let has_text = self
            .labels
            .iter()
            .any(|(_, purpose)| *purpose == Purpose::Text);
        if !self.has_dates() || !has_text {
            return;
        }
        let view = self.view;
        for line in &mut self.lines {
            let has_labels = line.shape.labels != 0;
            let has_date = || {
                view.filled(line.row)
                    .any(|(_, cell)| is_compact_date(cell.text.trim()))
            };
            if has_labels && view.has_only_numbers(line.row) && !has_date() {
                line.shape.labels = 0;
                line.shape.has_misfit = true;
            }
        }
    }

    fn mark_repeated_words(&mut self) {
        let (column, _) = self.labels[self.usual.labels.trailing_zeros() as usize];
        let mut by_word = HashMap::<&str, Vec<usize>>::default();
        for (index, line) in self.lines.iter().enumerate() {
            let label = self.view.grid.cell(line.row, column).text;
            let is_plain = line.has_figure && line.shape == self.usual;
            if let Some(word) = label.split_whitespace().next().filter(|_| is_plain) {
                by_word.entry(word).or_default().push(index);
            }
        }
        // What nearly every line starts with sets none apart.
        let all: usize = by_word.values().map(Vec::len).sum();
        let is_telling = |lines: &Vec<usize>| lines.len() > 1 && lines.len() * 5 < all * 4;
        for lines in by_word.into_values().filter(is_telling) {
            for index in &lines {
                self.lines[*index].shape.mark = lines[0] + 1;
            }
        }
    }

    pub fn has_dates(&self) -> bool {
        self.usual.labels & self.dates != 0
    }

    pub fn is_dated(&self, line: &Line) -> bool {
        line.shape.labels & self.usual.labels & self.dates != 0
    }

    /// The particulars of a record that it lacks.
    pub fn lacking(&self, line: &Line) -> u64 {
        self.usual.labels & !line.shape.labels
    }

    pub fn is_thin(&self, line: &Line) -> bool {
        self.lacking(line) != 0 || line.shape.has_misfit
    }

    /// It lacks some of a record's particulars, and its date among them.
    pub fn is_bare(&self, line: &Line) -> bool {
        self.is_thin(line) && !self.is_dated(line)
    }

    /// Nothing in its labels sets it apart from the records.
    pub fn is_ordinary(&self, line: &Line) -> bool {
        !self.is_thin(line) && !line.shape.names_total
    }

    /// It has a date, or several particulars, and lacks none.
    pub fn is_full_record(&self, line: &Line) -> bool {
        !self.is_thin(line) && (self.is_dated(line) || self.usual.labels.count_ones() > 1)
    }

    /// It has several particulars, and a total has just its label.
    pub fn has_several_texts(&self, line: &Line) -> bool {
        (line.shape.labels & !self.dates).count_ones() > 1
    }

    /// A rule or an empty line stands above it.
    pub fn is_set_off(&self, index: usize) -> bool {
        let above = index.checked_sub(1).map(|above| self.lines[above].role);
        self.lines[index].is_after_gap || above == Some(Role::Rule)
    }

    /// The places among `amounts` of the columns that a total could add up.
    pub fn addable(&self) -> impl Iterator<Item = usize> + use<> {
        let balance = self.balance;
        (0..self.amounts.len()).filter(move |place| Some(*place) != balance)
    }

    /// Its figures that are not zero, by their place among `amounts`.
    pub fn written(&self, index: usize) -> Vec<(usize, Units)> {
        let figures = self
            .addable()
            .map(|place| (place, self.amounts[place].or_zero(index)));
        figures.filter(|(_, figure)| *figure != 0).collect()
    }

    /// Whether it has a figure that would change a sum.
    pub fn has_amount(&self, index: usize) -> bool {
        self.addable()
            .any(|place| self.amounts[place].or_zero(index) != 0)
    }

    /// Whether some line is known to add others up.
    pub fn has_sure_total(&self) -> bool {
        let is_sure_total = |line: &Line| line.run.is_some() && !line.in_doubt;
        self.lines.iter().any(is_sure_total)
    }

    pub fn line_at(&self, row: RowId) -> Option<&Line> {
        let found = self.lines.binary_search_by_key(&row, |line| line.row);
        found.ok().map(|index| &self.lines[index])
    }

    pub fn data_lines(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.lines.len()).filter(|index| self.lines[*index].is_data())
    }
}

/// In a file with an empty line after each row, such lines mean nothing.
fn lines_of(view: &View, rows: &[RowId]) -> Vec<Line> {
    let mut gaps = vec![false];
    gaps.extend(rows.windows(2).map(|pair| view.has_gap(pair[0], pair[1])));
    let are_usual = rows.len() > 3 && gaps.iter().filter(|gap| **gap).count() * 10 > rows.len() * 7;
    let line = |(row, has_gap): (&RowId, bool)| Line {
        row: *row,
        is_after_gap: has_gap && !are_usual,
        ..Line::default()
    };
    rows.iter().zip(gaps).map(line).collect()
}
