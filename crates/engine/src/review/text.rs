use imara_diff::{Algorithm, Diff, InternedInput};
use protocol::{Fate, FileChange};
use table::text::counted;

/// Every line of both versions.
pub fn file_change(path: &str, old: Option<&str>, new: Option<&str>) -> FileChange {
    let input = InternedInput::new(old.unwrap_or_default(), new.unwrap_or_default());
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let mut lines = Vec::new();
    let mut next = 0;
    let mut add = |fate: Fate, tokens: &[imara_diff::Token]| {
        lines.extend(tokens.iter().map(|token| {
            (
                fate,
                input.interner[*token]
                    .trim_end_matches(['\r', '\n'])
                    .to_owned(),
            )
        }));
    };
    for hunk in diff.hunks() {
        add(Fate::Same, &input.before[next..hunk.before.start as usize]);
        add(
            Fate::Removed,
            &input.before[hunk.before.start as usize..hunk.before.end as usize],
        );
        add(
            Fate::Added,
            &input.after[hunk.after.start as usize..hunk.after.end as usize],
        );
        next = hunk.before.end as usize;
    }
    add(Fate::Same, &input.before[next..]);
    let words = format!(
        "{} added, {} removed",
        counted(diff.count_additions() as usize, "line"),
        table::text::grouped(diff.count_removals())
    );
    FileChange {
        path: path.to_owned(),
        words,
        lines,
    }
}
