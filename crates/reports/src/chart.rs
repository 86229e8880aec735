use plotters::prelude::*;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingErrorKind,
};
use serde::Deserialize;

const MAX_POINTS: usize = 20_000;
const MAX_BARS: usize = 400;
const SIZE: (u32, u32) = (860, 440);
/// Told apart with the common kinds of colour blindness.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(90, 90, 90),
];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    Bar,
    Line,
    Scatter,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chart {
    #[serde(rename = "type")]
    pub kind: ChartKind,
    #[serde(default)]
    pub title: String,
    /// Labels, or numbers for a scatter chart.
    pub x: Vec<serde_json::Value>,
    pub series: Vec<Series>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Series {
    #[serde(default)]
    pub name: String,
    /// A blank leaves a gap.
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ChartError {
    #[error(
        "A chart holds at most {most} {what}, and this one has {actual}. Summarise the table \
         first."
    )]
    TooMany {
        most: usize,
        what: &'static str,
        actual: usize,
    },
    #[error("The chart cannot be drawn: {0}.")]
    Malformed(String),
}

fn malformed(cause: impl ToString) -> ChartError {
    ChartError::Malformed(cause.to_string())
}

/// Draws each chart that a script marked in its text with `<!--chart JSON-->`.
pub fn draw_marked(text: &str) -> Result<String, ChartError> {
    let mut out = String::new();
    let mut rest = text;
    while let Some((before, (json, after))) = rest
        .split_once("<!--chart ")
        .and_then(|(before, marked)| Some((before, marked.split_once("-->")?)))
    {
        out.extend([
            before,
            &serde_json::from_str::<Chart>(json)
                .map_err(malformed)?
                .svg()?,
        ]);
        rest = after;
    }
    Ok(out + rest)
}

fn padded(values: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
    let (least, most) = values.fold((f64::MAX, f64::MIN), |(least, most), value| {
        (least.min(value), most.max(value))
    });
    let margin = if most > least {
        (most - least) * 0.05
    } else {
        1.0
    };
    if least > most {
        0.0..1.0
    } else {
        (if least == 0.0 { 0.0 } else { least - margin })..most + margin.max(most.abs() * 1e-9)
    }
}

fn short(number: &f64) -> String {
    let (scaled, unit) = [(1e9, "bn"), (1e6, "m"), (1e4, "k")]
        .into_iter()
        .find(|(size, _)| number.abs() >= *size)
        .map_or((*number, ""), |(size, unit)| {
            (number / if unit == "k" { 1e3 } else { size }, unit)
        });
    format!(
        "{}{unit}",
        format!("{scaled:.4}")
            .trim_end_matches('0')
            .trim_end_matches('.')
    )
}

impl Chart {
    pub fn svg(&self) -> Result<String, ChartError> {
        let (most, what) = if self.kind == ChartKind::Bar {
            (MAX_BARS, "bars")
        } else {
            (MAX_POINTS, "points")
        };
        for (most, what, actual) in [
            (most, what, self.x.len() * self.series.len()),
            (COLOURS.len(), "series", self.series.len()),
        ] {
            if actual > most {
                return Err(ChartError::TooMany { most, what, actual });
            }
        }
        if self.x.is_empty()
            || self.series.is_empty()
            || self
                .series
                .iter()
                .any(|series| series.values.len() != self.x.len())
        {
            return Err(malformed(
                "it needs at least one series, with one value for each x",
            ));
        }
        let places = self.x.iter().enumerate().map(|(index, x)| {
            if self.kind == ChartKind::Scatter {
                x.as_f64()
            } else {
                Some(index as f64)
            }
        });
        let places: Vec<f64> = places
            .collect::<Option<_>>()
            .ok_or_else(|| malformed("a scatter chart needs numbers for x"))?;
        if places
            .iter()
            .chain(
                self.series
                    .iter()
                    .flat_map(|series| series.values.iter().flatten()),
            )
            .any(|number| number.abs() > 1e30)
        {
            return Err(malformed("a number is too large"));
        }
        let mut svg = String::new();
        self.draw(&places, &mut svg).map_err(malformed)?;
        // On one line, so that Markdown takes it as one block.
        Ok(svg.replace('\n', "").replacen(
            "<svg ",
            &format!(
                "<svg role=\"img\" aria-label=\"{}\" ",
                crate::escape(&self.title).replace('\n', " ")
            ),
            1,
        ))
    }

    fn draw(&self, places: &[f64], svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let root = Unmeasured(SVGBackend::with_string(svg, SIZE)).into_drawing_area();
        root.fill(&WHITE)?;
        root.draw(&Text::new(&*self.title, (16, 12), ("sans-serif", 22)))?;
        let values = self
            .series
            .iter()
            .flat_map(|series| series.values.iter().flatten().copied());
        let up = padded(values.chain((self.kind == ChartKind::Bar).then_some(0.0)));
        let along = if self.kind == ChartKind::Scatter {
            padded(places.iter().copied())
        } else {
            -0.6..places.len() as f64 - 0.4
        };
        let mut chart = ChartBuilder::on(&root)
            .margin(16)
            .margin_top(68)
            .x_label_area_size(30)
            .y_label_area_size(60)
            .build_cartesian_2d(along, up)?;
        let longest = (96 / places.len().min(12)).max(10);
        let label = |place: &f64| match self.x.get(place.round() as usize) {
            _ if self.kind == ChartKind::Scatter => short(place),
            Some(x) if (place - place.round()).abs() < 1e-6 && *place > -0.5 => x
                .as_str()
                .map_or(x.to_string(), str::to_owned)
                .chars()
                .take(longest)
                .collect(),
            _ => String::new(),
        };
        let ticks = if self.kind == ChartKind::Scatter {
            10
        } else {
            places.len().min(12) + 1
        };
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(("sans-serif", 15))
            .x_labels(ticks)
            .x_label_formatter(&label)
            .y_label_formatter(&short)
            .draw()?;
        for (index, (series, colour)) in self.series.iter().zip(COLOURS).enumerate() {
            let points = places
                .iter()
                .zip(&series.values)
                .filter_map(|(x, y)| Some((*x, (*y)?)));
            let width = 0.8 / self.series.len() as f64;
            let bar = |(x, y): (f64, f64)| {
                let left = x - 0.4 + width * index as f64;
                Rectangle::new([(left, 0.0), (left + width * 0.94, y)], colour.filled())
            };
            match self.kind {
                ChartKind::Bar => _ = chart.draw_series(points.map(bar))?,
                ChartKind::Scatter => {
                    _ = chart.draw_series(
                        points.map(|point| Circle::new(point, 3, colour.mix(0.7).filled())),
                    )?
                }
                ChartKind::Line => {
                    for run in points.collect::<Vec<_>>().chunk_by(|a, b| b.0 - a.0 < 1.5) {
                        chart.draw_series(
                            LineSeries::new(run.iter().copied(), colour.filled().stroke_width(2))
                                .point_size(if places.len() <= 60 || run.len() == 1 {
                                    3
                                } else {
                                    0
                                }),
                        )?;
                    }
                }
            }
            let left = 16 + 140 * index as i32;
            root.draw(&Rectangle::new(
                [(left, 44), (left + 12, 56)],
                colour.filled(),
            ))?;
            root.draw(&Text::new(
                series.name.chars().take(18).collect::<String>(),
                (left + 18, 44),
                ("sans-serif", 15),
            ))?;
        }
        Ok(root.present()?)
    }
}

/// In a browser, plotters measures text through `window`, which a worker lacks. This estimates it
/// instead.
struct Unmeasured<'a>(SVGBackend<'a>);

type Drawn<T = ()> = Result<T, DrawingErrorKind<std::io::Error>>;

impl DrawingBackend for Unmeasured<'_> {
    type ErrorType = std::io::Error;

    fn estimate_text_size<T: BackendTextStyle>(&self, text: &str, style: &T) -> Drawn<(u32, u32)> {
        Ok((
            (text.chars().count() as f64 * style.size() * 0.5) as u32,
            style.size() as u32,
        ))
    }

    fn get_size(&self) -> (u32, u32) {
        self.0.get_size()
    }

    fn ensure_prepared(&mut self) -> Drawn {
        self.0.ensure_prepared()
    }

    fn present(&mut self) -> Drawn {
        self.0.present()
    }

    fn draw_pixel(&mut self, point: BackendCoord, colour: BackendColor) -> Drawn {
        self.0.draw_pixel(point, colour)
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
    ) -> Drawn {
        self.0.draw_line(from, to, style)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
        fill: bool,
    ) -> Drawn {
        self.0.draw_rect(from, to, style, fill)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Drawn {
        self.0.draw_path(path, style)
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        radius: u32,
        style: &S,
        fill: bool,
    ) -> Drawn {
        self.0.draw_circle(centre, radius, style, fill)
    }

    fn draw_text<T: BackendTextStyle>(
        &mut self,
        text: &str,
        style: &T,
        place: BackendCoord,
    ) -> Drawn {
        self.0.draw_text(text, style, place)
    }
}
