//! The page. It sends commands to the engine's worker and draws what comes back; it never holds a
//! table.

mod app;
mod browser;
mod clipboard;
mod commands;
mod connection;
mod controls;
mod device;
mod events;
mod forms;
mod gestures;
mod google;
mod grid;
mod marks;
mod pages;
mod panel;
mod sidebar;
mod state;

fn main() {
    leptos::mount::mount_to_body(app::Root);
    if let Some(shell) = leptos::prelude::document().get_element_by_id("shell") {
        shell.remove();
    }
}
