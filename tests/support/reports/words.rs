//! The labels of a report, in several languages.

/// Date, text, amount, balance, subtotal, total, opening, closing, carried, brought, average, count,
/// page. One language in three is made up instead.
pub const LANGUAGES: [&str; 9] = [
    "Date|Details|Amount|Balance|Subtotal|Total|Opening balance|Closing balance|Carried forward|Brought forward|Average|Number of records|Page",
    "Datum|Text|Betrag|Saldo|Zwischensumme|Gesamt|Anfangssaldo|Endsaldo|Übertrag|Übertrag|Durchschnitt|Anzahl|Seite",
    "Date|Libellé|Montant|Solde|Sous-total|Total général|Solde initial|Solde final|À reporter|Report|Moyenne|Nombre de lignes|Page",
    "Fecha|Concepto|Importe|Saldo|Subtotal|Total|Saldo inicial|Saldo final|Suma y sigue|Suma anterior|Promedio|Registros|Página",
    "Datum|Text|Belopp|Saldo|Delsumma|Summa|Ingående saldo|Utgående saldo|Transport|Transport|Medel|Antal|Sida",
    "Дата|Описание|Сумма|Остаток|Итого|Всего|Входящий остаток|Исходящий остаток|К переносу|Перенос|Среднее|Количество|Стр.",
    "日付|摘要|金額|残高|小計|合計|前月繰越|次月繰越|次頁へ|前頁より|平均|件数|頁",
    "Tarehe|Maelezo|Kiasi|Salio|Jumla ndogo|Jumla kuu|Salio anzia|Salio ishia|Peleka mbele|Letwa mbele|Wastani|Idadi|Ukurasa",
    "Dyddiad|Manylion|Swm|Gweddill|Is-gyfanswm|Cyfanswm|Gweddill agor|Gweddill cau|Cariwyd ymlaen|Dygwyd ymlaen|Cyfartaledd|Nifer|Tudalen",
];

#[derive(Clone, Copy)]
pub enum Word {
    Date,
    Text,
    Amount,
    Balance,
    Subtotal,
    Total,
    Opening,
    Closing,
    Carried,
    Brought,
    Average,
    Count,
    Page,
}
