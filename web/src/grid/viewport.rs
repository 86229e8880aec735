//! Which part of the table is in view.
//!
//! Browsers cap an element's height, so past that the scrollbar is scaled, and the wheel and keys
//! move by rows instead.

use super::Place;
use crate::commands::query;
use crate::state::app;
use leptos::html::Div;
use leptos::prelude::*;
use protocol::{Area, Grid, Query};
use std::collections::HashMap;
use std::ops::Range;

pub const ROW: f64 = 28.0;
pub const HEADER: f64 = 44.0;
/// Below every browser's cap.
const MAX_PIXELS: f64 = 7_500_000.0;
const SPARE_LINES: u32 = 30;

#[derive(Clone, Copy)]
pub struct Viewport {
    scroller: NodeRef<Div>,
    /// In pixels of the whole table, however tall.
    pub top: RwSignal<f64>,
    pub left: RwSignal<f64>,
    pub size: RwSignal<(f64, f64)>,
    /// The left edge of each column, and the right edge of the last. The first is the width of the
    /// row numbers.
    pub edges: Memo<Vec<f64>>,
    /// With the line for a new row.
    lines: Memo<u32>,
    pub visible: Memo<Area>,
    /// Where the scrollbar was last put from here, so that its event is not taken for the user's.
    placed: StoredValue<i32>,
}

fn covers(outer: &Range<u32>, inner: &Range<u32>) -> bool {
    inner.is_empty() || (outer.start <= inner.start && inner.end <= outer.end)
}

impl Viewport {
    pub fn new(
        grid: Memo<Grid>,
        widths: RwSignal<HashMap<u32, f64>>,
        scroller: NodeRef<Div>,
    ) -> Self {
        let edges = Memo::new(move |_| {
            let grid = grid.read();
            let widths = widths.read();
            let digits = protocol::grouped(grid.lines.max(grid.rows)).len().max(2);
            let badges = if grid.has_roles {
                super::roles::BADGE_WIDTH
            } else {
                0.0
            };
            let gutter = 34.0 + 8.0 * digits as f64 + badges;
            let mut edges = vec![gutter];
            let mut edge = gutter;
            for column in &grid.columns {
                let natural = (f64::from(column.width) * 7.8 + 22.0)
                    .clamp(84.0, 480.0)
                    .round();
                edge += widths.get(&column.id).copied().unwrap_or(natural);
                edges.push(edge);
            }
            edges
        });
        let top = RwSignal::new(0.0);
        let left = RwSignal::new(0.0);
        let size = RwSignal::new((0.0, 0.0));
        let rows = Memo::new(move |_| grid.read().lines);
        let lines = Memo::new(move |_| rows.get() + u32::from(grid.read().editable));
        let visible = Memo::new(move |_| {
            let edges = edges.read();
            let (width, height) = size.get();
            let line = |pixels: f64| ((pixels / ROW) as u32).min(rows.get());
            let column = |pixels: f64| edges.partition_point(|edge| *edge <= pixels) as u32;
            Area {
                lines: line(top.get())..line(top.get() + height - HEADER + ROW),
                columns: column(left.get() + edges[0]).saturating_sub(1)
                    ..column(left.get() + width).min(edges.len() as u32 - 1),
            }
        });
        let view = Viewport {
            scroller,
            top,
            left,
            size,
            edges,
            lines,
            visible,
            placed: StoredValue::new(0),
        };
        view.watch_size();
        view.fetch_cells(grid);
        Effect::new(move || {
            lines.with(|_| ());
            size.track();
            request_animation_frame(move || {
                if let Some(top) = top.try_get_untracked() {
                    view.scroll_to(top);
                }
            });
        });
        view
    }

    fn watch_size(self) {
        self.scroller.on_load(move |scroller| {
            let measured = scroller.clone();
            let measure = move || {
                _ = self.size.try_set((
                    f64::from(measured.client_width()),
                    f64::from(measured.client_height()),
                ))
            };
            measure();
            if let Ok(observer) =
                web_sys::ResizeObserver::new(&crate::browser::listener(move |_: js_sys::Array| {
                    measure()
                }))
            {
                observer.observe(&scroller);
                let observer = StoredValue::new_local(observer);
                on_cleanup(move || {
                    _ = observer.try_with_value(web_sys::ResizeObserver::disconnect)
                });
            }
        });
    }

    fn fetch_cells(self, grid: Memo<Grid>) {
        let version = Memo::new(move |_| grid.read().version);
        Effect::new(move |asked: Option<Option<(u32, Area)>>| {
            let wanted = self.visible.get();
            let version = version.get();
            let is_enough = |(own, area): &(u32, Area)| {
                *own == version
                    && covers(&area.lines, &wanted.lines)
                    && covers(&area.columns, &wanted.columns)
            };
            asked.flatten().filter(is_enough).or_else(|| {
                let area = Area {
                    lines: wanted.lines.start.saturating_sub(SPARE_LINES)
                        ..wanted.lines.end + SPARE_LINES,
                    columns: wanted.columns.start.saturating_sub(3)..wanted.columns.end + 3,
                };
                query(Query::Window(area.clone()));
                Some((version, area))
            })
        });
        // Cells of a table that has gone must not show under the next one's header.
        on_cleanup(|| app().window.set(Default::default()));
    }

    pub fn spacer_height(self) -> f64 {
        (f64::from(self.lines.get()) * ROW).min(MAX_PIXELS) + HEADER
    }

    /// How far the table, and the scrollbar, can move.
    fn travel(self) -> (f64, f64) {
        let rows = f64::from(self.lines.get_untracked()) * ROW;
        let room = self.size.get_untracked().1 - HEADER;
        (
            (rows - room).max(0.0),
            (rows.min(MAX_PIXELS) - room).max(1.0),
        )
    }

    pub fn scroll_to(self, top: f64) {
        let (table, bar) = self.travel();
        self.top.set(top.clamp(0.0, table));
        if let Some(scroller) = self.scroller.get_untracked() {
            scroller.set_scroll_top((top.clamp(0.0, table) * bar / table.max(1.0)).round() as i32);
            self.placed.set_value(scroller.scroll_top());
        }
    }

    pub fn scrolled(self) {
        let (Some(scroller), (table, bar)) = (self.scroller.get_untracked(), self.travel()) else {
            return;
        };
        self.left.set(scroller.scroll_left().into());
        if scroller.scroll_top() != self.placed.get_value() {
            self.placed.set_value(scroller.scroll_top());
            let position = f64::from(scroller.scroll_top());
            // A zoomed page can stop a pixel short of the end.
            self.top.set(if position + 1.5 >= bar {
                table
            } else {
                position * table / bar
            });
        }
    }

    pub fn wheel(self, event: &web_sys::WheelEvent) {
        let (table, bar) = self.travel();
        if table > bar
            && !event.ctrl_key()
            && !event.shift_key()
            && event.delta_y().abs() > event.delta_x().abs()
        {
            event.prevent_default();
            self.scroll_to(
                self.top.get_untracked()
                    + event.delta_y() * if event.delta_mode() == 0 { 1.0 } else { ROW },
            );
        }
    }

    pub fn page_lines(self) -> u32 {
        (((self.size.get_untracked().1 - HEADER) / ROW) as u32).max(2) - 1
    }

    pub fn reveal(self, (line, column): Place) {
        let height = self.size.get_untracked().1;
        let y = f64::from(line) * ROW;
        self.scroll_to(
            self.top
                .get_untracked()
                .max(y + ROW + HEADER - height)
                .min(y),
        );
        self.reveal_column(column);
    }

    pub fn reveal_column(self, column: u32) {
        let Some(((width, _), edges)) = self
            .size
            .try_get_untracked()
            .zip(self.edges.try_read_untracked())
        else {
            return;
        };
        if let (Some(scroller), Some([from, to])) = (
            self.scroller.get_untracked(),
            edges.get(column as usize..).and_then(<[f64]>::first_chunk),
        ) {
            scroller.set_scroll_left(
                self.left
                    .get_untracked()
                    .max(to - width)
                    .min(from - edges[0]) as i32,
            );
        }
    }

    /// The cell under the pointer, and whether the pointer is on the row numbers. `None` on a
    /// scrollbar or the header.
    pub fn place_at(self, event: &web_sys::MouseEvent, dragging: bool) -> Option<(Place, bool)> {
        let frame = self.scroller.get_untracked()?.get_bounding_client_rect();
        let edges = self.edges.read_untracked();
        let (width, height) = self.size.get_untracked();
        let x = f64::from(event.client_x()) - frame.left();
        let y = f64::from(event.client_y()) - frame.top();
        let column = edges
            .partition_point(|edge| *edge <= x + self.left.get_untracked())
            .saturating_sub(1);
        (dragging || (x < width && (HEADER..height).contains(&y))).then(|| {
            (
                (
                    ((y - HEADER + self.top.get_untracked()) / ROW) as u32,
                    column as u32,
                ),
                x < edges[0],
            )
        })
    }

    /// An area's left, top, width and height in the frame, cut to what can be near the view.
    pub fn rectangle(self, area: &Area) -> String {
        let edges = self.edges.read();
        let x = |column: u32| edges[(column as usize).min(edges.len() - 1)] - self.left.get();
        let y = |line: u32| {
            (f64::from(line) * ROW - self.top.get() + HEADER)
                .clamp(-100.0, self.size.get().1 + 100.0)
        };
        let left = x(area.columns.start);
        let top = y(area.lines.start);
        format!(
            "left:{left}px;top:{top}px;width:{}px;height:{}px",
            x(area.columns.end) - left,
            y(area.lines.end) - top
        )
    }
}
