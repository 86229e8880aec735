//! What a label's words suggest. They only ever add weight to a row's shape and arithmetic.

use foldhash::HashMap;
use std::sync::LazyLock;
use table::text::sort_key;

const MAX_LABEL_BYTES: usize = 120;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hints(u16);

impl Hints {
    pub const NONE: Hints = Hints(0);
    pub const TOTAL: Hints = Hints(1);
    pub const BALANCE: Hints = Hints(1 << 1);
    pub const OPENING: Hints = Hints(1 << 2);
    pub const CLOSING: Hints = Hints(1 << 3);
    /// An average, a largest or a smallest.
    pub const STATISTIC: Hints = Hints(1 << 4);
    /// A profit, or another difference between totals.
    pub const RESULT: Hints = Hints(1 << 5);
    pub const COUNT: Hints = Hints(1 << 6);
    pub const RECORDS: Hints = Hints(1 << 7);
    /// The label has no word but these and filler: `Grand total`, and not `Total Gas`.
    pub const NOTHING_ELSE: Hints = Hints(1 << 8);
    const FILLER: Hints = Hints(1 << 9);

    pub const fn and(self, other: Hints) -> Hints {
        Hints(self.0 | other.0)
    }

    pub fn has(self, all: Hints) -> bool {
        self.0 & all.0 == all.0
    }

    pub fn has_any(self, some: Hints) -> bool {
        self.0 & some.0 != 0
    }

    /// Whether the whole label says this.
    pub fn is_just(self, hint: Hints) -> bool {
        self.has(hint.and(Hints::NOTHING_ELSE))
    }

    pub fn counts_rows(self) -> bool {
        let is_of_records = self.has(Hints::RECORDS) && !self.has(Hints::BALANCE);
        self.has(Hints::NOTHING_ELSE) && (self.has(Hints::COUNT) || is_of_records)
    }

    /// Whether it names something that is worked out from the records.
    pub fn names_summary(self) -> bool {
        let summaries = Hints::TOTAL.and(Hints::BALANCE).and(Hints::STATISTIC);
        self.has_any(summaries) || self.counts_rows()
    }

    pub fn of(label: &str) -> Hints {
        if label.len() > MAX_LABEL_BYTES {
            return Hints::NONE;
        }
        let mut folded = sort_key(label);
        for (short, long) in ABBREVIATIONS {
            if folded.contains(short) {
                folded = folded.replace(short, long);
            }
        }
        let mut hints = Hints::NONE;
        let mut has_other = false;
        for word in folded.split(|c: char| !c.is_alphabetic()) {
            let own = of_word(word);
            has_other |= own == Hints::NONE && word.len() > 1;
            hints = hints.and(own);
        }
        match hints.0 & !Hints::FILLER.0 {
            0 => Hints::NONE,
            found if has_other => Hints(found),
            found => Hints(found).and(Hints::NOTHING_ELSE),
        }
    }
}

const ABBREVIATIONS: [(&str, &str); 7] = [
    ("b/f", " brought "),
    ("b/d", " brought "),
    ("c/f", " carried "),
    ("c/d", " carried "),
    ("i alt", " total "),
    ("sub-", "sub "),
    ("סה\"כ", " total "),
];

const WORDS: [(Hints, &str); 12] = [
    (
        Hints::TOTAL,
        "total totals subtotal subtotals sum totalt totaal subtotaal eindtotaal totale subtotale \
         totali totaux totales totais somme summe summen gesamt gesamtsumme zwischensumme \
         gesamtbetrag endsumme gesamtergebnis insgesamt suma summa delsumma soma razem ogółem \
         celkem spolu součet yhteensä összesen toplam jumlah ukupno skupaj kokku ialt итого всего \
         разом усього общо σύνολο tổng المجموع الإجمالي รวม कुल 合計 合计 小計 小计 総計 总计 總計 \
         합계 소계 총계 計",
    ),
    (
        Hints::BALANCE,
        "balance bal saldo solde sold kontostand zůstatek zostatok egyenleg bakiye balans остаток \
         сальдо залишок υπόλοιπο الرصيد יתרה 残高 余额 餘額 잔액",
    ),
    (
        Hints::BALANCE.and(Hints::OPENING),
        "brought anfangssaldo anfangsbestand eröffnungssaldo saldovortrag vortrag übertrag \
         beginsaldo startsaldo primosaldo alkusaldo nyitóegyenleg devir 繰越 期初 이월",
    ),
    (
        Hints::BALANCE.and(Hints::CLOSING),
        "carried endsaldo endbestand schlusssaldo eindsaldo slutsaldo ultimosaldo loppusaldo \
         záróegyenleg 次月繰越 翌月繰越 次期繰越 期末",
    ),
    (
        Hints::OPENING,
        "opening beginning starting start previous prior old alter anfang initial inicial iniziale \
         anterior precedente précédent ancien ouverture début begin vorig ingående inngående \
         początkowe otwarcia počáteční nyitó awal входящий начало начальное",
    ),
    (
        Hints::CLOSING,
        "closing ending end new neuer ende final finale nouveau clôture fin eind nieuw utgående \
         końcowe zamknięcia konečný záró akhir исходящий конец конечное",
    ),
    (
        Hints::STATISTIC,
        "average avg mean median max maximum min minimum durchschnitt mittelwert moyenne promedio \
         gemiddelde среднее 平均",
    ),
    (
        Hints::RESULT,
        "profit loss net margin surplus deficit difference variance ebitda ebit result ergebnis \
         gewinn verlust differenz résultat resultado utile winst resultaat",
    ),
    (
        Hints::COUNT,
        "count headcount anzahl aantal antal liczba počet 件数 笔数",
    ),
    (
        Hints::RECORDS,
        "records rows transactions entries lines buchungen umsätze datensätze zeilen opérations \
         lignes transacties regels registros movimientos movimenti transaktioner операций",
    ),
    (
        Hints::FILLER,
        "grand sub sous general général generale geral overall all amount of for the as at on per \
         forward period account statement report page month to date number no nombre número \
         record row transaction vom am zum der au du de des del al em do la le en van på на \
         периода dr cr debit debits credit credits eur usd gbp chf",
    ),
    (Hints::FILLER, "selected listed exported found"),
];

static BY_WORD: LazyLock<HashMap<String, Hints>> = LazyLock::new(|| {
    let each = WORDS.iter().flat_map(|(hints, words)| {
        let words = words.split_whitespace();
        words.map(|word| (sort_key(word), *hints))
    });
    each.collect()
});

/// Chinese, Japanese and Korean put no spaces between words, so theirs are looked for inside others.
static UNSPACED: LazyLock<Vec<(&str, Hints)>> = LazyLock::new(|| {
    let words = BY_WORD.iter().map(|(word, hints)| (word.as_str(), *hints));
    let mut words: Vec<_> = words
        .filter(|(word, _)| is_unspaced(word) && word.chars().count() > 1)
        .collect();
    words.sort_by_key(|(word, _)| (std::cmp::Reverse(word.len()), *word));
    words
});

fn is_unspaced(word: &str) -> bool {
    word.starts_with(|c| c >= '\u{1100}')
}

fn of_word(word: &str) -> Hints {
    let inside = || {
        let mut known = UNSPACED.iter().take_while(|_| is_unspaced(word));
        known
            .find(|(own, _)| word.contains(own))
            .map(|(_, hints)| *hints)
    };
    BY_WORD
        .get(word)
        .copied()
        .or_else(inside)
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::Hints;

    #[test]
    fn a_label_says_it_wholly_or_in_part() {
        assert!(Hints::of("GRAND TOTAL:").is_just(Hints::TOTAL));
        assert!(Hints::of("Összesen").is_just(Hints::TOTAL));
        assert!(Hints::of("営業部合計").has(Hints::TOTAL));
        assert_eq!(Hints::of("Total Gas"), Hints::TOTAL);
        assert!(Hints::of("Balance b/f 01/03/2025").is_just(Hints::OPENING));
        assert!(!Hints::of("Balance transfer").is_just(Hints::BALANCE));
        assert!(Hints::of("Number of records").counts_rows());
        assert!(!Hints::of("Account number").counts_rows());
    }
}
