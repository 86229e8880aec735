//! Showing what each row of a report is, and changing that.

use super::Sheet;
use crate::commands::send;
use crate::controls::button;
use leptos::prelude::*;
use protocol::{Command, EditCommand, Line, Role};

/// The room that the badges take beside the row numbers.
pub const BADGE_WIDTH: f64 = 72.0;

pub fn words(line: &Line) -> String {
    let doubt = if line.in_doubt { "?" } else { "" };
    format!("{}{doubt}", line.role.name())
}

/// Pressing it has selected the row by the time that it is clicked.
pub fn badge(sheet: Sheet, line: &Line) -> impl IntoView + use<> {
    view! {
        <button
            type="button"
            tabindex="-1"
            class="role"
            class:plain=line.role == Role::Data
            class:doubt=line.in_doubt
            aria-haspopup="dialog"
            title="Change what this row is"
            on:click=move |_| sheet.is_role_menu_open.set(true)
        >
            {words(line)}
        </button>
    }
}

pub fn menu(sheet: Sheet) -> AnyView {
    let close = move || {
        sheet.is_role_menu_open.set(false);
        sheet.focus();
    };
    let option = move |(role, name): (Role, &str)| {
        let (first, rest) = name.split_at(1);
        button("item", first.to_uppercase() + rest, move || {
            send(Command::Edit(
                sheet.cursor.get_untracked(),
                EditCommand::SetRole(role),
            ));
            close();
        })
    };
    let title = if sheet.area().lines.len() > 1 {
        "These rows are"
    } else {
        "This row is"
    };
    crate::browser::focus(".menu");
    let content = view! {
        <div class="roles">
            <h2>{title}</h2>
            {Role::ALL.map(option)}
            <p class="hint">"Only data is filtered, counted, matched or summed."</p>
        </div>
    };
    // At the far side, so that the row stays in sight.
    super::menu::popup("Row role".into(), "right:24px".into(), close, content)
}
