//! Makes the invisible visible: white space, and just which characters changed.

use leptos::prelude::*;

fn is_hidden(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}')
}

/// Marks every kind of white space but a single space between words.
pub fn spaces(text: &str) -> AnyView {
    let letters: Vec<char> = text.chars().collect();
    let runs: Vec<&[char]> = letters
        .chunk_by(|a, b| is_hidden(*a) == is_hidden(*b))
        .collect();
    let stands_out = |index: usize, run: &[char]| {
        is_hidden(run[0]) && (run != [' '] || index == 0 || index + 1 == runs.len())
    };
    if !runs
        .iter()
        .enumerate()
        .any(|(index, run)| stands_out(index, run))
    {
        return text.to_owned().into_any();
    }
    let mark = |c: &char| {
        view! {
            <span class=if matches!(c, '\n' | '\r') {
                "gap break"
            } else {
                "gap"
            }>{if c.is_control() { ' ' } else { *c }}</span>
        }
    };
    let run = |(index, run): (usize, &&[char])| {
        if stands_out(index, run) {
            run.iter().map(mark).collect_view().into_any()
        } else {
            String::from_iter(*run).into_any()
        }
    };
    runs.iter().enumerate().map(run).collect_view().into_any()
}

/// The text, with the part that it does not share with `other` in bold.
fn against(text: &str, other: &str) -> AnyView {
    let same = |(a, b): &(char, char)| a == b;
    let start: usize = text
        .chars()
        .zip(other.chars())
        .take_while(same)
        .map(|(c, _)| c.len_utf8())
        .sum();
    let end: usize = text[start..]
        .chars()
        .rev()
        .zip(other[start..].chars().rev())
        .take_while(same)
        .map(|(c, _)| c.len_utf8())
        .sum();
    let head = &text[..start];
    let middle = &text[start..text.len() - end];
    let tail = &text[text.len() - end..];
    if start + end == 0 {
        return spaces(text);
    }
    view! {
        {head.to_owned()}
        <b>{spaces(middle)}</b>
        {tail.to_owned()}
    }
    .into_any()
}

pub fn change(old: &str, new: &str) -> AnyView {
    let side = |text: &str, other: &str| {
        if text.is_empty() {
            view! { <i>"blank"</i> }.into_any()
        } else {
            against(text, other)
        }
    };
    view! {
        <del>{side(old, new)}</del>
        <span class="arrow">" → "</span>
        <ins>{side(new, old)}</ins>
    }
    .into_any()
}
