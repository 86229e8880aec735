//! Takes commands one at a time, while still answering the grid and Stop.

use crate::session::Session;
use crate::view::View;
use crate::{Attached, EngineError, Host, Outcome};
use futures::future::{AbortHandle, abortable};
use futures::lock::Mutex;
use planner::Key;
use protocol::{Command, Event};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

/// What can be reached while a command is running.
pub(crate) struct Shared<H> {
    pub host: H,
    /// The view that the page was last told of.
    pub view: RefCell<Option<Rc<View>>>,
    views_made: Cell<u32>,
    running: RefCell<Vec<AbortHandle>>,
    /// Counts each Stop, so that one which arrives between two stretches of work is not missed.
    stops: Cell<u32>,
    stops_at_start: Cell<u32>,
}

impl<H: Host> Shared<H> {
    /// Runs work that Stop may abandon. Once Stop has been pressed, its result is never used.
    pub fn stoppable<T>(
        &self,
        label: &str,
        work: impl Future<Output = T>,
    ) -> impl Future<Output = Outcome<T>> {
        // Unboxed, the work's state would be copied into every caller's stack frame.
        self.until_stopped(label, Box::pin(work))
    }

    async fn until_stopped<T>(&self, label: &str, work: impl Future<Output = T>) -> Outcome<T> {
        if self.stops.get() != self.stops_at_start.get() {
            return Err(EngineError::Stopped);
        }
        self.host.emit(Event::Busy {
            label: label.to_owned(),
            stoppable: true,
        });
        let (work, handle) = abortable(async {
            let result = work.await;
            self.host.pause(0).await;
            result
        });
        self.running.borrow_mut().push(handle);
        work.await.map_err(|_| EngineError::Stopped)
    }

    pub async fn progress(&self, done: f32) {
        self.host.emit(Event::Progress(done));
        self.host.pause(0).await;
    }

    pub fn next_view_version(&self) -> u32 {
        self.views_made.set(self.views_made.get() + 1);
        self.views_made.get()
    }

    fn stop(&self) {
        self.stops.set(self.stops.get() + 1);
        for work in self.running.take() {
            work.abort();
        }
        self.host.emit(Event::Stopping);
    }
}

struct Queued<F> {
    command: Command,
    files: Vec<Attached<F>>,
    key: Key,
    stops: u32,
}

pub struct Engine<H: Host> {
    shared: Rc<Shared<H>>,
    queue: RefCell<VecDeque<Queued<H::File>>>,
    session: Mutex<Session<H>>,
}

impl<H: Host> Engine<H> {
    /// `durable` says whether the store outlives the tab.
    pub fn new(host: H, store: H::Store, durable: bool) -> Self {
        // A page that has outlived one engine must not take this one's views for that one's.
        let first_view = (host.random() % (1 << 30)) as u32;
        let shared = Rc::new(Shared {
            host,
            view: RefCell::default(),
            views_made: Cell::new(first_view),
            running: RefCell::default(),
            stops: Cell::default(),
            stops_at_start: Cell::default(),
        });
        let session = Mutex::new(Session::new(shared.clone(), store, durable));
        Engine {
            session,
            shared,
            queue: RefCell::default(),
        }
    }

    pub fn host(&self) -> &H {
        &self.shared.host
    }

    pub async fn handle(&self, command: Command, files: Vec<Attached<H::File>>, key: Key) {
        match command {
            Command::Stop => self.shared.stop(),
            Command::Query(query) => {
                let view = self.shared.view.borrow().clone();
                if let Some(answer) = view.and_then(|view| view.answer(query)) {
                    self.host().emit(answer);
                }
            }
            command => {
                let stops = self.shared.stops.get();
                self.queue.borrow_mut().push_back(Queued {
                    command,
                    files,
                    key,
                    stops,
                });
                self.work_through_queue().await;
            }
        }
    }

    /// Does nothing if an earlier call is still at it.
    async fn work_through_queue(&self) {
        let Some(mut session) = self.session.try_lock() else {
            return;
        };
        loop {
            let next = self.queue.borrow_mut().pop_front();
            let Some(Queued {
                command,
                files,
                key,
                stops,
            }) = next
            else {
                if !session.use_idle_time() {
                    return;
                }
                self.host().pause(1).await;
                continue;
            };
            self.shared.stops_at_start.set(stops);
            session.handle(command, files, &key).await;
            self.shared.running.take();
            session.show(self.queue.borrow().is_empty());
        }
    }
}
