//! A plan's steps, and whatever it needs to know before it can run.

use crate::commands::send;
use crate::controls::{button, checkbox, command_button, details, message, named_button, verbatim};
use crate::state::{Dialog, app};
use leptos::prelude::*;
use protocol::*;
use serde_json::json;

fn tell(command: PlanCommand) {
    send(Command::Plan(command));
}

fn step(steps: &[PlanStep], index: usize, step: PlanStep) -> AnyView {
    let id = step.id;
    let number = index + 1;
    let edit = step.json.map(|json| {
        let open = move || app().open_dialog(Dialog::Step(json.clone(), Some(id)));
        named_button("link", "Edit", format!("Edit step {number}"), open)
    });
    let swap = |text: &str, neighbour: Option<usize>| {
        let other = steps.get(neighbour?)?.id;
        Some(named_button(
            "link",
            text,
            format!("{text}: step {number}"),
            move || tell(PlanCommand::Swap(id, other)),
        ))
    };
    let remove = named_button(
        "link discards",
        "Remove",
        format!("Remove step {number}"),
        move || tell(PlanCommand::Remove(id)),
    );
    view! {
        <li class:failed=step.failed class:skipped=step.skipped>
            {checkbox(step.words, !step.skipped, move |on| tell(PlanCommand::Skip(id, !on)))}
            {step.warning.map(|warning| message("warning", warning))}
            {step.code.map(|code| details("Code", verbatim("Code", code)))}
            <div class="actions">
                {edit} {swap("Move up", index.checked_sub(1))} {swap("Move down", Some(index + 1))}
                {remove}
            </div>
        </li>
    }
    .into_any()
}

fn answer(label: String, command: PlanCommand) -> AnyView {
    command_button("", label, Command::Plan(command))
}

/// In a plan, the fix goes before the step that failed. Otherwise it starts a plan.
fn about_results(column: String, formula: String, is_in_plan: bool) -> Vec<AnyView> {
    let keep = if is_in_plan {
        PlanCommand::KeepResults
    } else {
        PlanCommand::Add(vec![json!({"op": "keep_values", "columns": [column]})])
    };
    let step = json!({"op": "calculate", "column": column, "formula": formula});
    let recalculate = move || app().open_dialog(Dialog::Step(step.clone(), None));
    vec![
        button("", "Replace it with a calculated column", recalculate),
        answer("Keep the stored results".into(), keep),
    ]
}

pub fn question(question: Question, is_in_plan: bool) -> AnyView {
    let prompt = match &question {
        Question::Table { wanted, options } if options.is_empty() => Some(format!(
            "This needs another table, in place of “{wanted}”. Attach its file first."
        )),
        Question::Table { wanted, .. } => Some(format!("Which table stands for “{wanted}”?")),
        Question::Column { wanted, .. } => Some(format!("Which column stands for “{wanted}”?")),
        Question::Reading(_) | Question::Results { .. } | Question::Answers(_) => None,
    };
    let read_as = |(choice, meaning): (Choice, String)| {
        answer(
            format!("{} ({meaning})", choice.label()),
            PlanCommand::ReadAs(choice),
        )
    };
    let answers: Vec<AnyView> = match question {
        Question::Reading(answers) => answers.into_iter().map(read_as).collect(),
        Question::Table { options, .. } => options
            .into_iter()
            .map(|(id, name)| answer(name, PlanCommand::UseTable(id)))
            .collect(),
        Question::Column { options, .. } => options
            .into_iter()
            .map(|(id, name)| answer(name, PlanCommand::UseColumn(id)))
            .collect(),
        Question::Answers(labels) => labels
            .into_iter()
            .enumerate()
            .map(|(index, label)| answer(label, PlanCommand::Answer(index)))
            .collect(),
        Question::Results {
            column,
            formula,
            are_zeros,
        } => {
            let work_out = || PlanCommand::Add(vec![json!({"op": "recalculate"})]);
            let first = are_zeros.then(|| answer("Work out the formulas".into(), work_out()));
            Vec::from_iter(
                first
                    .into_iter()
                    .chain(about_results(column, formula, is_in_plan)),
            )
        }
    };
    view! {
        <div class="question">
            {prompt.map(|prompt| view! { <p>{prompt}</p> })} <div class="actions">{answers}</div>
        </div>
    }
    .into_any()
}

fn conflict(moved: String) -> impl IntoView {
    let text = format!(
        "{moved} changed after this plan was prepared, perhaps in another tab. Nothing was saved."
    );
    let rerun = command_button(
        "primary",
        "Run it again on the new table",
        Command::Plan(PlanCommand::Rerun),
    );
    (message("error", text), rerun)
}

fn body(plan: Plan) -> impl IntoView {
    let steps = plan
        .steps
        .iter()
        .enumerate()
        .map(|(index, own)| step(&plan.steps, index, own.clone()))
        .collect_view();
    let assumptions = plan
        .assumptions
        .iter()
        .map(|text| message("", format!("The AI assumed: {text}")))
        .collect_view();
    let severity = if plan.question.is_some() {
        "warning"
    } else {
        "error"
    };
    let is_waiting = !plan.previewed && plan.question.is_none();
    view! {
        <section class="plan">
            <h2>"Plan"</h2>
            {plan.conflict.map(conflict)}
            {is_waiting
                .then(|| {
                    view! {
                        <p class="hint">
                            "Nothing has run yet. Preview runs these steps on this device, and \
                             saves nothing."
                        </p>
                    }
                })}
            <ol class="steps">{steps}</ol>
            {assumptions}
            {plan.error.map(|error| message(severity, error))}
            {plan.question.map(|own| question(own, true))}
            {button("", "Add a step", || app().open_dialog(Dialog::Steps))}
        </section>
    }
}

pub fn plan() -> impl IntoView {
    // The review and the approval are drawn elsewhere, and must not redraw this.
    let plan = app().part(|screen| {
        screen.plan().map(|plan| Plan {
            review: None,
            approval: None,
            ..plan.clone()
        })
    });
    move || plan.get().map(body)
}
