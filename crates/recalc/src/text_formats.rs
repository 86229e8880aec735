//! The formats in which the library's `TEXT` can be relied on.

const DATE_PARTS: [&str; 17] = [
    "", "d", "dd", "ddd", "dddd", "m", "mm", "mmm", "mmmm", "yy", "yyyy", "h", "hh", "[h]", "ss",
    "yyyymm", "yyyymmdd",
];

fn is_date(format: &str) -> bool {
    let format = format.to_lowercase();
    let mut parts = format.split([' ', '-', '/', ':', ',', '.']);
    !format.is_empty() && parts.all(|part| DATE_PARTS.contains(&part))
}

/// Such as `$#,##0.00`, `(0)` or `0.0%`.
fn is_number(section: &str) -> bool {
    let digits = section.trim_start_matches(['(', '-', '$', '£', '€']);
    let digits = digits.trim_end_matches([')', '%', '€', ' ']);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
    let is_zeros = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte == b'0');
    (whole == "#,##0" || is_zeros(whole)) && is_zeros(fraction)
}

pub fn is_usual(format: &str) -> bool {
    is_date(format) || (format.split(';').count() <= 2 && format.split(';').all(is_number))
}
