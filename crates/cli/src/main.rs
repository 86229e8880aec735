use std::process::ExitCode;

fn main() -> ExitCode {
    let today = jiff::ZonedDateTime::now().date().to_string();
    // QuickJS reads the zone from the environment, and in the page it has none. A recipe must do
    // the same in both. SAFETY: no other thread has started.
    #[allow(unsafe_code)]
    unsafe {
        std::env::set_var("TZ", "UTC");
    }
    // A damaged file can panic a library, which the reader catches and reports in its own words.
    std::panic::set_hook(Box::new(|_| {}));
    let stdin = std::io::stdin();
    let stdout = std::io::stdout();
    let stderr = std::io::stderr();
    let mut terminal = countersign::Terminal {
        input: &mut stdin.lock(),
        output: &mut std::io::BufWriter::new(stdout.lock()),
        errors: &mut stderr.lock(),
    };
    let run = std::panic::AssertUnwindSafe(|| {
        countersign::run(std::env::args_os(), today, &mut terminal)
    });
    ExitCode::from(std::panic::catch_unwind(run).unwrap_or_else(|_| {
        eprintln!(
            "countersign: An internal fault stopped the command. Nothing was written. Please \
             report it."
        );
        1
    }))
}
