use super::frame;
use crate::commands;
use crate::controls::{checkbox, message, text_field};
use leptos::prelude::*;
use protocol::{Command, PlanCommand, counted};
use serde_json::json;

/// Lets the user say what each set of similar spellings becomes.
pub fn clusters(column: String, clusters: Vec<Vec<(String, usize)>>) -> AnyView {
    let title = format!("Similar spellings in “{column}”");
    if clusters.is_empty() {
        return frame(
            title,
            message(
                "",
                "No two values here look like spellings of the same thing.".into(),
            ),
            None,
        );
    }
    // For each cluster, what it becomes, and each spelling with whether it is included.
    let choices = RwSignal::new(
        clusters
            .iter()
            .map(|cluster| {
                (
                    cluster[0].0.clone(),
                    cluster
                        .iter()
                        .map(|(text, _)| (text.clone(), true))
                        .collect::<Vec<_>>(),
                )
            })
            .collect::<Vec<_>>(),
    );
    let cluster = |(index, cluster): (usize, &Vec<(String, usize)>)| {
        let spelling = |(place, (text, count)): (usize, &(String, usize))| {
            checkbox(
                format!("“{text}” ({})", counted(*count, "row")),
                true,
                move |on| choices.update(|choices| choices[index].1[place].1 = on),
            )
        };
        let target = text_field("Becomes", cluster[0].0.clone(), true, move |text| {
            choices.update(|choices| choices[index].0 = text)
        });
        view! {
            <fieldset>
                <legend>{cluster[0].0.clone()}</legend>
                {cluster.iter().enumerate().map(spelling).collect_view()}
                {target}
            </fieldset>
        }
    };
    let submit = move || {
        let choices = choices.get_untracked();
        let values = choices.iter().flat_map(|(to, spellings)| {
            spellings
                .iter()
                .filter(move |(from, included)| *included && from != to)
                .map(move |(from, _)| json!({"from": from, "to": to}))
        });
        let step = json!({
            "op": "map",
            "column": column,
            "exact": true,
            "values": values.collect::<Vec<_>>(),
        });
        commands::submit(Command::Plan(PlanCommand::Submit {
            steps: vec![step],
            replaces: None,
        }));
    };
    frame(
        title,
        clusters
            .iter()
            .enumerate()
            .map(cluster)
            .collect_view()
            .into_any(),
        Some(("Preview", Box::new(submit))),
    )
}
