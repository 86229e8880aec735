use crate::commands::send;
use crate::controls::{button, checkbox, command_button, named_button};
use crate::marks;
use crate::state::app;
use leptos::prelude::*;
use protocol::*;

const PAGE_LINES: usize = 300;
/// More than these would push the groups off the first screen.
const FIRST_ALERTS: usize = 3;

pub(super) fn show_rows(focus: Option<usize>, about: &str) -> Option<AnyView> {
    focus.map(|focus| {
        named_button("small", "Show", format!("Show: {about}"), move || {
            send(Command::View(ViewCommand::Focus(Some(focus))))
        })
    })
}

fn group(group: Group, numbered: bool) -> AnyView {
    let words = match group.id {
        Some((_, step)) if numbered => format!("{} (step {step})", group.words),
        _ => group.words.clone(),
    };
    let label = match group.id {
        Some((id, _)) => checkbox(words, group.ticked, move |on| {
            send(Command::Plan(PlanCommand::Tick(id, on)))
        }),
        None => view! { <span>{words}</span> }.into_any(),
    };
    let whole = group.whole;
    let example = |(old, new): &(String, String)| {
        let shown = match (&**old, &**new) {
            (old, "") if whole => view! { <del>{old.to_owned()}</del> }.into_any(),
            ("", new) if whole => view! { <ins>{new.to_owned()}</ins> }.into_any(),
            _ => marks::change(old, new),
        };
        view! { <li>{shown}</li> }
    };
    view! {
        <li class="group" class:risky=group.risky class:skipped=!group.ticked>
            <div class="row">
                {label}{group.risky.then(|| view! { <span class="tag">"Check"</span> })}
                {show_rows(group.focus, &group.words)}
            </div>
            <ul class="examples">{group.examples.iter().map(example).collect_view()}</ul>
        </li>
    }
    .into_any()
}

fn alert(alert: &Alert) -> AnyView {
    view! {
        <li class="message row" class:warning=alert.warning>
            <span>{alert.text.clone()}</span>
            {show_rows(alert.focus, &alert.text)}
        </li>
    }
    .into_any()
}

fn tab((id, name): (TableId, String)) -> impl IntoView {
    let is_shown = move || {
        app()
            .screen
            .read()
            .grid
            .as_ref()
            .is_some_and(|grid| grid.id == id)
            .to_string()
    };
    let show = move |_| send(Command::View(ViewCommand::Tab(id)));
    view! {
        <button type="button" aria-pressed=is_shown on:click=show>
            {name}
        </button>
    }
}

fn left_out((id, words): (EntryId, String)) -> impl IntoView {
    let bring_back = move |_| send(Command::Plan(PlanCommand::BringBack(id)));
    view! { <li>{checkbox(format!("{words} (left out)"), false, bring_back)}</li> }
}

fn undo_alone(what: UndoAlone) -> AnyView {
    let (label, commit) = match what {
        UndoAlone::Shown(commit) => ("Undo just this change", commit),
        UndoAlone::Restore(commit) => ("Undo the restore instead", commit),
    };
    command_button(
        "",
        label,
        Command::History(HistoryCommand::UndoAlone(commit)),
    )
}

fn body(review: Review) -> impl IntoView {
    let numbered = app()
        .screen
        .read_untracked()
        .plan()
        .is_some_and(|plan| plan.steps.len() > 1);
    let warnings = review
        .alerts
        .iter()
        .take_while(|alert| alert.warning)
        .count();
    let (first_alerts, later_alerts) = review.alerts.split_at(warnings.min(FIRST_ALERTS));
    let report = (!review.tabs.is_empty()).then(|| {
        command_button(
            "link",
            "Download a change report",
            Command::Export(Export::ChangeReport),
        )
    });
    let tabs = (review.tabs.len() > 1).then(|| {
        view! {
            <div class="actions" role="group" aria-label="Tables in this change">
                {review.tabs.into_iter().map(tab).collect_view()}
            </div>
        }
    });
    let more = (review.more_groups > 0).then(|| {
        let text = format!(
            "{} more are in the grid and in the change report.",
            counted(review.more_groups, "group")
        );
        view! { <p class="hint">{text}</p> }
    });
    view! {
        <section class="review">
            <h2>{review.title}</h2>
            <p class="sentence">{review.sentence}</p>
            {tabs}
            {super::figures::figures(&review.figures, review.more_figures)}
            <ul>{first_alerts.iter().map(alert).collect_view()}</ul>
            <ul class="groups">
                {review.groups.into_iter().map(|own| group(own, numbered)).collect_view()}
                {review.left_out.into_iter().map(left_out).collect_view()}
            </ul>
            {more}
            <ul>{later_alerts.iter().map(alert).collect_view()}</ul>
            <div class="actions">{report}{review.undo_alone.map(undo_alone)}</div>
        </section>
    }
}

pub fn review() -> impl IntoView {
    let review = app().part(|screen| {
        screen.review().map(|review| Review {
            files: Vec::new(),
            ..review.clone()
        })
    });
    move || review.get().map(body)
}

pub fn files() -> impl IntoView {
    let files = app().part(|screen| {
        screen
            .review()
            .map(|review| review.files.clone())
            .unwrap_or_default()
    });
    let file = |FileChange { path, words, lines }| {
        let most = RwSignal::new(PAGE_LINES);
        let line = |(fate, text): &(Fate, String)| match fate {
            Fate::Added => view! { <ins>"+ "{text.clone()}</ins> }.into_any(),
            Fate::Removed => view! { <del>"− "{text.clone()}</del> }.into_any(),
            _ => view! { <span>"  "{text.clone()}</span> }.into_any(),
        };
        let total = lines.len();
        let has_chart =
            path.ends_with(".md") && lines.iter().any(|(_, text)| text.contains("<svg"));
        // A report is on show beside this, and a recipe's steps are listed above.
        let is_for_machines =
            has_chart || path.ends_with(".html") || path.starts_with("workflows/");
        view! {
            <section>
                <details open=!is_for_machines>
                    <summary>
                        <strong>{path.clone()}</strong>
                        " "
                        {words}
                    </summary>
                    <pre
                        class="verbatim diff"
                        tabindex="0"
                        role="group"
                        aria-label=format!("Changes in {path}")
                    >
                        {move || lines.iter().take(most.get()).map(line).collect_view()}
                    </pre>
                    {move || {
                        (most.get() < total)
                            .then(|| button(
                                "link",
                                format!("Show more of {}", counted(total, "line")),
                                move || most.update(|most| *most += 5 * PAGE_LINES),
                            ))
                    }}
                </details>
            </section>
        }
    };
    move || files.get().into_iter().map(file).collect_view()
}
