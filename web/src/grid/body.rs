//! The header and the rows in view.

use super::viewport::ROW;
use super::{Sheet, keys, pointer, roles};
use crate::marks;
use crate::state::app;
use leptos::ev;
use leptos::html::Div;
use leptos::prelude::*;
use protocol::{Area, Cell, Fate, GridColumn, Line, Role, grouped};

/// The class, the sign that says it without colour, and the words for a screen reader.
fn signs(fate: Fate) -> (&'static str, &'static str, &'static str) {
    match fate {
        Fate::Same => ("", "", ""),
        Fate::Changed => ("changed", "•", "changed"),
        Fate::Added => ("added", "+", "added"),
        Fate::Removed => ("removed", "−", "removed"),
        Fate::Kept => ("kept", "=", "kept instead"),
    }
}

fn span(edges: &[f64], index: u32) -> String {
    edges
        .get(index as usize..)
        .and_then(<[f64]>::first_chunk)
        .map(|[left, right]| format!("left:{left}px;width:{}px", right - left))
        .unwrap_or_default()
}

fn heading(sheet: Sheet, index: u32, column: &GridColumn, edges: &[f64]) -> AnyView {
    let (class, sign, words) = signs(column.fate);
    let id = column.id;
    let sorted = sheet
        .grid
        .read_untracked()
        .sort
        .filter(|sort| sort.0 == id)
        .map(|sort| if sort.1 { "descending" } else { "ascending" });
    let about = [
        column.letters.clone(),
        column.out_of_date.then(|| "out of date".to_owned()),
        Some(column.kind.clone() + if column.is_ambiguous() { "?" } else { "" }),
        column.old_name.as_ref().map(|name| format!("was {name}")),
        Some(words.to_owned()).filter(|words| !words.is_empty()),
    ];
    let width = edges[index as usize + 1] - edges[index as usize];
    let resize = move |down: ev::PointerEvent| {
        down.prevent_default();
        let moving = window_event_listener(ev::pointermove, move |event| {
            _ = sheet.widths.try_update(|widths| {
                widths.insert(
                    id,
                    (width + f64::from(event.client_x() - down.client_x())).max(44.0),
                )
            })
        });
        pointer::until_release(moving);
    };
    view! {
        <div
            role="columnheader"
            class=class
            aria-colindex=index + 2
            aria-sort=sorted
            style=span(edges, index)
        >
            <button
                type="button"
                tabindex="-1"
                aria-haspopup="dialog"
                title=column.name.clone()
                on:click=move |_| sheet.menu.set(Some(id))
            >
                <strong data-sign=sign>{column.name.clone()}</strong>
                <small>{about.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</small>
            </button>
            <span class="grip" on:pointerdown=resize></span>
        </div>
    }
    .into_any()
}

fn classes(cell: &Cell, column_fate: Fate) -> String {
    let is_whole_column = column_fate != Fate::Changed && cell.old.is_none();
    let classes = [
        (cell.is_number, "number"),
        (cell.is_odd, "odd"),
        (cell.is_formula, "formula"),
        (cell.is_retyped, "retyped"),
        (cell.old.is_some(), "changed"),
        (is_whole_column, signs(column_fate).0),
    ];
    let applying: Vec<&str> = classes
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, class)| class)
        .collect();
    applying.join(" ")
}

fn cell(cell: Option<&Cell>, index: u32, column_fate: Fate, edges: &[f64]) -> AnyView {
    let content = match cell {
        Some(Cell {
            text,
            old: Some(old),
            is_retyped: true,
            ..
        }) => (
            marks::change(old, text),
            view! { <small>" retyped"</small> },
        )
            .into_any(),
        Some(Cell {
            text,
            old: Some(old),
            ..
        }) => marks::change(old, text),
        Some(cell) => marks::spaces(&cell.text),
        None => ().into_any(),
    };
    let class = cell.map(|cell| classes(cell, column_fate));
    let title = match cell {
        Some(Cell { is_odd: true, .. }) => Some("This does not fit how the column is read"),
        Some(Cell {
            is_formula: true, ..
        }) => Some("A formula's result"),
        _ => None,
    };
    view! {
        <div
            role="gridcell"
            class=class
            title=title
            aria-colindex=index + 2
            style=span(edges, index)
        >
            {content}
        </div>
    }
    .into_any()
}

/// The empty line under the last row.
fn new_row(sheet: Sheet) -> Option<impl IntoView> {
    let grid = sheet.grid.read();
    let area = Area {
        lines: grid.lines..grid.lines + 1,
        columns: 0..grid.columns.len() as u32,
    };
    let is_in_view = grid.editable && sheet.view.visible.read().lines.end == grid.lines;
    is_in_view.then(|| {
        view! {
            <div class="new-row" aria-hidden="true" style=sheet.view.rectangle(&area)>
                "Type here to add a row"
            </div>
        }
    })
}

pub fn body(sheet: Sheet, scroller: NodeRef<Div>) -> impl IntoView {
    let grid = sheet.grid;
    let view = sheet.view;
    let columns = Memo::new(move |_| view.visible.read().columns.clone());
    let first = Memo::new(move |_| view.visible.read().lines.start);
    let headings = move || {
        let grid = grid.read();
        let edges = view.edges.read();
        columns
            .get()
            .filter_map(|index| {
                Some(heading(
                    sheet,
                    index,
                    grid.columns.get(index as usize)?,
                    &edges,
                ))
            })
            .collect_view()
    };
    // Each row is drawn once, when it comes into view, and again only if its cells change.
    let row = move |number: u32| {
        let data = Memo::new(move |_| {
            let window = app().window.read();
            number
                .checked_sub(window.area.lines.start)
                .and_then(|index| window.lines.get(index as usize))
                .map(|line| (window.area.columns.start, line.clone()))
        });
        let fate = move || {
            data.read()
                .as_ref()
                .map_or(Fate::Same, |(_, line)| line.fate)
        };
        let role = move || {
            let data = data.read();
            let line = data.as_ref().map(|(_, line)| line);
            line.filter(|line| line.role != Role::Data && !line.in_doubt)
                .map(|line| line.role.name())
        };
        let content = move || {
            let data = data.read();
            let grid = grid.read();
            let edges = view.edges.read();
            let line: Option<&Line> = data.as_ref().map(|data| &data.1);
            let (_, sign, words) = signs(fate());
            let own = |index: u32| {
                data.as_ref()
                    .and_then(|(start, line)| line.cells.get(index.checked_sub(*start)? as usize))
            };
            let cells = columns
                .get()
                .filter_map(|index| {
                    Some(cell(
                        own(index),
                        index,
                        grid.columns.get(index as usize)?.fate,
                        &edges,
                    ))
                })
                .collect_view();
            let label = line.map(|line| grouped(line.number));
            let badge = line
                .filter(|_| grid.has_roles)
                .map(|line| roles::badge(sheet, line));
            let role = line
                .filter(|line| line.role != Role::Data)
                .map(roles::words);
            let about: Vec<&str> = role.as_deref().into_iter().chain([words]).collect();
            view! {
                <div
                    role="rowheader"
                    aria-colindex="1"
                    data-sign=sign
                    title=words
                    aria-label=format!(
                        "Row {} {}",
                        label.clone().unwrap_or_default(),
                        about.join(" "),
                    )
                >
                    {badge}
                    {label.clone()}
                </div>
                {cells}
            }
        };
        view! {
            <div
                role="row"
                class=move || signs(fate()).0
                data-role=role
                aria-rowindex=number + 2
                style:top=move || {
                    format!("{}px", (f64::from(number) - f64::from(first.get())) * ROW)
                }
            >
                {content}
            </div>
        }
    };
    let canvas = move || {
        let (width, height) = view.size.get();
        let shift = view.top.get() - f64::from(first.get()) * ROW;
        format!(
            "width:{width}px;height:{height}px;margin-bottom:-{height}px;--left:{}px;--shift:{}px;\
             --gutter:{}px",
            view.left.get(),
            shift.round(),
            view.edges.read()[0]
        )
    };
    view! {
        <div
            class="grid"
            role="grid"
            tabindex="0"
            node_ref=scroller
            aria-label=move || grid.read().table.clone()
            aria-rowcount=move || grid.read().lines + 1
            aria-colcount=move || grid.read().columns.len() + 1
            aria-busy=move || (app().window.read().version != grid.read().version).to_string()
            on:scroll=move |_| view.scrolled()
            on:wheel=move |event| view.wheel(&event)
            on:focus=move |_| keys::take_focus(sheet)
            on:mousedown=move |event| pointer::press(sheet, &event)
            on:dblclick=move |event| pointer::double_click(sheet, &event)
        >
            <div class="canvas" style=canvas>
                <div role="rowgroup" class="rows">
                    <For
                        each=move || view.visible.read().lines.clone()
                        key=|number| *number
                        children=row
                    />
                </div>
                {move || new_row(sheet)}
                <div class="selection" style=move || view.rectangle(&sheet.area())></div>
                <div role="row" class="header" aria-rowindex="1">
                    <div role="columnheader" class="corner" aria-colindex="1">
                        <span class="unseen">"Row"</span>
                    </div>
                    {headings}
                </div>
            </div>
            <div style=move || {
                format!(
                    "width:{}px;height:{}px",
                    view.edges.read().last().copied().unwrap_or(0.0),
                    view.spacer_height(),
                )
            }></div>
        </div>
    }
}
