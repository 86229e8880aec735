//! Checks the rows that were read as data against the file's own totals, counts and balances.

use super::amounts::{HALF_A_CENT, ONE, Purpose, Units, to_decimal};
use super::balances::Chain;
use super::body::Body;
use super::claims::{Stated, net_movements, possible_sums};
use super::hints::Hints;
use table::roles::{Claim, Dispute};
use table::text::{counted, grouped, quoted};
use table::{Role, RowId};

/// Chance would tie out some pair among more figures than this.
const MAX_UNNAMED_FIGURES: usize = 40;

#[derive(Default)]
pub struct TieOut {
    /// What agrees, in sentences.
    pub proofs: Vec<String>,
    pub disputes: Vec<Dispute>,
}

struct Check<'a> {
    body: &'a Body<'a>,
    data: Vec<usize>,
    stated: &'a [Stated],
    outcome: TieOut,
}

pub fn check(body: &Body, chain: Option<&Chain>, stated: &[Stated]) -> TieOut {
    let mut check = Check {
        body,
        data: body.data_lines().collect(),
        stated,
        outcome: TieOut::default(),
    };
    if check.data.is_empty() {
        return check.outcome;
    }
    check.totals();
    check.closing_balance();
    if let Some(chain) = chain {
        check.running_balance(chain);
    }
    check.count();
    // A row in doubt is asked about first, and rows that the user left out are known to be missing.
    let has_doubts = body
        .lines
        .iter()
        .any(|line| line.in_doubt && line.has_figure && line.role != Role::Balance);
    if has_doubts || body.view.grid.leaves_out_rows() {
        check.outcome.disputes.clear();
    }
    check.outcome
}

impl Check<'_> {
    /// `The 58 rows add up to …`
    fn prove(&mut self, verbs: [&str; 2], rest: String) {
        let sentence = match self.data.len() {
            1 => format!("The row {} {rest}.", verbs[0]),
            count => format!("The {} {} {rest}.", counted(count, "row"), verbs[1]),
        };
        self.outcome.proofs.push(sentence);
    }

    fn add_up_to(&mut self, what: String) {
        self.prove(["adds", "add"], format!("up to the file's {what}"));
    }

    fn dispute(&mut self, claim: Claim, line: RowId, column: Option<u32>, difference: Units) {
        let mut size = to_decimal(difference.saturating_abs());
        if claim != Claim::Count {
            size.rescale(size.scale().max(2));
        }
        let disputes = &mut self.outcome.disputes;
        if !disputes
            .iter()
            .any(|own| (own.claim, own.column) == (claim, column))
        {
            disputes.push(Dispute {
                claim,
                line,
                column,
                difference: size.to_string(),
            });
        }
    }

    fn totals(&mut self) {
        let body = self.body;
        let sure = || body.lines.iter().filter(|line| !line.in_doubt);
        for line in sure() {
            for (place, difference) in line.run.iter().flat_map(|run| &run.misses) {
                let amounts = &body.amounts[*place];
                if amounts.purpose != Purpose::Lengths {
                    self.dispute(Claim::Total, line.row, Some(amounts.column), *difference);
                }
            }
        }
        let sums = possible_sums(body, &self.data);
        self.unexplained_totals(&sums);
        let is_sum =
            |stated: &&Stated| stated.value != 0 && sums.iter().any(|sum| stated.is_near(*sum));
        let is_total_row = |row: RowId| {
            let line = body.line_at(row);
            line.is_some_and(|line| line.role == Role::Total && !line.in_doubt)
        };
        let is_total =
            |stated: &&Stated| stated.hints.has(Hints::TOTAL) || is_total_row(stated.row);
        let totals = || self.stated.iter().filter(|own| !own.hints.counts_rows());
        let agreeing = totals().filter(is_sum).rfind(is_total);
        let subtotals = sure()
            .filter(|line| line.role == Role::Subtotal && line.run.is_some())
            .count();
        let subtotals = (subtotals > 0).then(|| counted(subtotals, "subtotal"));
        match (agreeing, subtotals) {
            (Some(total), _) if self.is_of_one_side(total) => self.prove(
                ["agrees", "agree"],
                format!("with the file's {}, {}", quoted(&total.label), total.text),
            ),
            (Some(total), None) => self.add_up_to(self.named(total)),
            (Some(total), Some(subtotals)) => {
                self.add_up_to(format!("{}, and to its {subtotals}", self.named(total)))
            }
            (None, Some(subtotals)) => self
                .outcome
                .proofs
                .push(format!("The rows add up to the file's {subtotals}.")),
            (None, None) => self.total_above(&sums),
        }
    }

    /// Whether it adds up only some rows, as `Total debits` does.
    fn is_of_one_side(&self, total: &Stated) -> bool {
        let mut wholes = net_movements(self.body, &self.data).into_iter();
        !total.label.is_empty() && !wholes.any(|sum| total.is_near(sum))
    }

    /// `total, 25.75`, with its column's name if there are several to add up.
    fn named(&self, total: &Stated) -> String {
        let body = self.body;
        let is_under_column = body.addable().count() > 1 && body.line_at(total.row).is_some();
        let name = body
            .header
            .map_or("", |row| body.view.grid.cell(row, total.column).text.trim());
        match is_under_column && !name.is_empty() && !Hints::of(name).is_just(Hints::TOTAL) {
            true => format!("total of {}, {}", quoted(name), total.text),
            false => format!("total, {}", total.text),
        }
    }

    /// Lines that can only be the grand total, and are not the sum of the rows.
    fn unexplained_totals(&mut self, sums: &[Units]) {
        let body = self.body;
        let with_amounts = body.lines_with_amounts();
        if body
            .lines
            .iter()
            .any(|line| body.covers_all(line, &with_amounts))
        {
            return;
        }
        for (index, line) in body.lines.iter().enumerate() {
            let is_unexplained = line.run.is_none() && line.derivation.is_none();
            let is_total = line.role == Role::Total && line.hints.is_just(Hints::TOTAL);
            if !is_unexplained || !is_total {
                continue;
            }
            for (place, written) in body.written(index) {
                let amounts = &body.amounts[place];
                let is = |sum: &Units| {
                    amounts.agrees(written.wrapping_abs(), sum.wrapping_abs(), self.data.len())
                };
                if !sums.iter().any(is) {
                    let gap = written.wrapping_sub(amounts.sum(self.data.iter().copied()));
                    self.dispute(Claim::Total, line.row, Some(amounts.column), gap);
                }
            }
        }
    }

    /// A lone `Total` among the titles, which nothing in the table comes to.
    fn total_above(&mut self, sums: &[Units]) {
        let first = self.body.lines[0].row;
        let is_total = |own: &&Stated| {
            own.hints.is_just(Hints::TOTAL) && !own.hints.counts_rows() && own.row < first
        };
        let is_count = |own: &Stated| own.value == self.data.len() as Units * ONE;
        if let [total] = self.stated.iter().filter(is_total).collect::<Vec<_>>()[..]
            && !is_count(total)
            && !total.hints.has(Hints::BALANCE)
            && let Some(gap) = sums
                .iter()
                .map(|sum| sum.wrapping_abs().abs_diff(total.value.abs()))
                .min()
            && total.value != 0
        {
            self.dispute(Claim::Total, total.row, None, gap.cast_signed());
        }
    }

    fn closing_balance(&mut self) {
        let nets = net_movements(self.body, &self.data);
        let gap = |from: &Stated, to: &Stated| {
            let change = to.value.wrapping_sub(from.value).wrapping_abs();
            nets.iter()
                .map(|net| net.wrapping_abs().abs_diff(change))
                .min()
        };
        let ties = |from: &Stated, to: &Stated| gap(from, to).is_some_and(|gap| gap <= HALF_A_CENT);
        let named = |side: Hints| {
            let is_named = move |own: &&Stated| own.hints.has(Hints::BALANCE.and(side));
            self.stated.iter().filter(is_named).collect::<Vec<_>>()
        };
        let is_balance_row = |row: RowId| {
            let line = self.body.line_at(row);
            line.is_some_and(|line| line.role == Role::Balance)
        };
        let could_be_balance = |own: &&Stated| {
            own.hints.has(Hints::BALANCE)
                || (!own.hints.names_summary() && (own.value % ONE != 0 || is_balance_row(own.row)))
        };
        let figures: Vec<&Stated> = self
            .stated
            .iter()
            .filter(could_be_balance)
            .take(MAX_UNNAMED_FIGURES)
            .collect();
        for (place, later) in figures.iter().enumerate().rev() {
            let is_pair = |earlier: &&&Stated| earlier.value != later.value && ties(earlier, later);
            if let Some(earlier) = figures[..place].iter().find(is_pair) {
                let is_newest_first =
                    earlier.hints.has(Hints::CLOSING) || later.hints.has(Hints::OPENING);
                let (from, to) = if is_newest_first {
                    (later, earlier)
                } else {
                    (earlier, later)
                };
                return self.add_up_to(format!(
                    "closing balance, {}, from an opening balance of {}",
                    to.text, from.text
                ));
            }
        }
        let mut openings = named(Hints::OPENING);
        let mut closings = named(Hints::CLOSING);
        if openings.len() + closings.len() < 2 {
            // `Balance` twice, once above the rows and once below them, is the same claim.
            let first = self.body.lines[self.data[0]].row;
            (openings, closings) = named(Hints::NONE)
                .into_iter()
                .partition(|own| own.row < first);
        }
        for claims in [&mut openings, &mut closings] {
            claims.dedup_by_key(|own| own.value);
        }
        if let ([from], [to]) = (&openings[..], &closings[..])
            && from.value != to.value
            && let Some(gap) = gap(from, to).filter(|_| !ties(from, to))
        {
            self.dispute(Claim::ClosingBalance, to.row, None, gap.cast_signed());
        }
    }

    fn running_balance(&mut self, chain: &Chain) {
        let body = self.body;
        // Rows of one day are often listed in another order than they were booked.
        let net = chain
            .breaks
            .iter()
            .fold(0, |sum: Units, (.., gap)| sum.wrapping_add(*gap));
        let text =
            |index: usize, column: u32| body.view.grid.cell(body.lines[index].row, column).text;
        let parts_accounts = |(column, _): &(u32, Purpose)| {
            let changes = self
                .data
                .windows(2)
                .filter(|pair| text(pair[0], *column) != text(pair[1], *column));
            let is_at_change = |(index, before, _): &(usize, usize, Units)| {
                text(*index, *column) != text(*before, *column)
            };
            chain.breaks.iter().all(is_at_change) && changes.count() <= chain.breaks.len() * 2
        };
        match chain.breaks.iter().min_by_key(|(index, ..)| *index) {
            Some((index, _, gap)) if net != 0 && !body.labels.iter().any(parts_accounts) => {
                self.dispute(Claim::RunningBalance, body.lines[*index].row, None, *gap);
            }
            _ => self.prove(
                ["agrees", "agree"],
                "with the file's running balance".to_owned(),
            ),
        }
    }

    fn count(&mut self) {
        let is_count = |own: &&Stated| {
            own.hints.counts_rows() && own.value % ONE == 0 && !own.text.contains(['.', ','])
        };
        let counts: Vec<&Stated> = self.stated.iter().filter(is_count).collect();
        let rows = self.data.len() as Units * ONE;
        // Debits and credits are often counted apart.
        let together = counts
            .iter()
            .fold(0, |sum: Units, own| sum.wrapping_add(own.value));
        if together == rows || counts.iter().any(|own| own.value == rows) {
            let count = grouped(self.data.len());
            self.outcome.proofs.push(format!(
                "The file gives {count} as its count of rows, and so many were read."
            ));
        } else if let [only] = counts[..]
            && !possible_sums(self.body, &self.data).contains(&only.value)
        {
            self.dispute(Claim::Count, only.row, None, only.value - rows);
        }
    }
}
