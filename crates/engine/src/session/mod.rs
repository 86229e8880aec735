//! One tab: hands each command to the activity that it concerns, and moves from one activity to the
//! next.

mod deciding;
mod forgetting;
mod history;
mod starting;
mod turning;

pub use starting::Checkpoint;

use crate::activity::browsing::{Browsing, Search};
use crate::activity::connecting::Connecting;
use crate::activity::importing::Importing;
use crate::activity::planning::{Planning, SetAside};
use crate::activity::restoring::Restoring;
use crate::activity::reviewing::comparing;
use crate::activity::scripting::Scripting;
use crate::activity::{Activity, downloading};
use crate::ask::{Asker, Asking};
use crate::context::Context;
use crate::engine::Shared;
use crate::pages::page_of;
use crate::view::Placement;
use crate::workspace::Workspace;
use crate::{Attached, EngineError, Host, Outcome, audit};
use ledger::Ledger;
use ledger::portable::PortableError;
use protocol::*;
use std::rc::Rc;

pub struct Session<H: Host> {
    context: Context<H>,
    activity: Activity<H::File>,
    /// A conversation goes on beside whatever activity it leads to.
    asking: Asking,
    /// It is kept until the user commits, or turns to another table or plan.
    set_aside: SetAside,
    /// The count of erasures that this tab last acted on.
    erasures: Option<u32>,
    handled: u32,
    notice_turn: u32,
}

impl<H: Host> Session<H> {
    pub fn new(shared: Rc<Shared<H>>, store: H::Store, durable: bool) -> Self {
        let clock = shared.clone();
        let workspace = Workspace::new(Ledger::new(store, move || clock.host.now()), durable);
        let context = Context {
            shared,
            workspace,
            current: None,
            originals: Default::default(),
            notice: None,
            last_copy: None,
        };
        Session {
            context,
            activity: Activity::default(),
            asking: Asking::default(),
            set_aside: SetAside::default(),
            erasures: None,
            handled: 0,
            notice_turn: 0,
        }
    }

    pub async fn handle(
        &mut self,
        command: Command,
        files: Vec<Attached<H::File>>,
        key: &planner::Key,
    ) {
        let is_in_background = matches!(
            command,
            Command::Refresh
                | Command::Load(_)
                | Command::Copy(_)
                | Command::Ask(AskCommand::Compose { .. })
        );
        if !is_in_background {
            self.context.notice = None;
            self.notice_turn += 1;
        }
        // It holds the state of every command, which is too much for the stack.
        let outcome = Box::pin(self.dispatch(command, files, key)).await;
        let outcome = outcome.and(Box::pin(self.follow_erasure()).await);
        if let Err(error) = outcome.and(self.settle().await) {
            let is_error = !matches!(error, EngineError::Stopped);
            self.context.notice = Some(Notice {
                text: key.remove_from(&error.to_string()),
                is_error,
            });
        }
        self.handled += 1;
    }

    async fn dispatch(
        &mut self,
        command: Command,
        files: Vec<Attached<H::File>>,
        key: &planner::Key,
    ) -> Outcome {
        let shared = self.context.shared.clone();
        let context = &mut self.context;
        match (command, &mut self.activity) {
            (Command::Start(checkpoint), _) => self.start(checkpoint).await,
            (Command::Refresh, _) => self.refresh().await,
            (Command::Approve(id), _) => self.approve(&id, key).await,
            (Command::Discard, _) => self.discard().await,
            (Command::Undo, _) => self.undo().await,
            (Command::Redo, _) => self.redo().await,
            (Command::Attach, _) => self.attach(files).await,
            (Command::Open(place), _) => self.open(place).await,
            (Command::Load(id), _) => context.workspace.table(id).await.map(drop),
            (Command::View(command), activity) => {
                shared
                    .stoppable("Arranging the rows", async {
                        activity.pane().change_view(&shared, command)
                    })
                    .await?
            }
            (Command::Import(ImportCommand::Replay), Activity::Downloading(own)) => {
                self.activity = Activity::Importing(own.import_for_replay(context).await?);
                Ok(())
            }
            (Command::Import(command), Activity::Importing(own)) => {
                own.change(context, command).await
            }
            (Command::Plan(command), _) => {
                let (planning, context) = self.planning().await?;
                planning.change(context, command).await
            }
            (Command::RunRecipe(path), _) => {
                let recipe = steps::Plan::parse(&context.workspace.text(&path).await?)?;
                let planning = Planning::of_recipe(context, recipe).await?;
                self.activity.begin_plan(context, planning).await
            }
            (Command::Edit(selection, EditCommand::SetRole(role)), Activity::Importing(own)) => {
                own.set_role(context, selection, role).await
            }
            (Command::Edit(selection, command), _) => self.edit(selection, command).await,
            (Command::Copy(selection), activity) => {
                if let Some(view) = &activity.pane().view {
                    context.copy_cells(view.copy(&view.follow(selection).0.area()));
                }
                Ok(())
            }
            (Command::History(command), _) => {
                let reviewing = shared
                    .stoppable(
                        "Going through the history",
                        history::handle(context, command),
                    )
                    .await??;
                if let Some(reviewing) = reviewing {
                    self.activity = Activity::Reviewing(Box::new(reviewing));
                }
                Ok(())
            }
            (Command::Compare(comparison), _) => {
                let reviewing = shared
                    .stoppable("Comparing", comparing::show(context, comparison))
                    .await??;
                self.activity = Activity::Reviewing(Box::new(reviewing));
                Ok(())
            }
            (Command::Restore(mode), Activity::Restoring(own)) => {
                shared
                    .stoppable("Checking", own.choose(context, mode))
                    .await?
            }
            (Command::Resolve(clash, side), Activity::Merging(own)) => {
                shared
                    .stoppable("Comparing", own.resolve(context, clash, side))
                    .await?
            }
            (Command::RunScript(draft), Activity::Scripting(own)) => {
                own.run(context, Some(draft)).await;
                Ok(())
            }
            (Command::Export(export), _) => self.export(export).await,
            (Command::Ask(command), _) => self.asker().handle(command, key).await,
            (Command::Connect(ConnectCommand::Pick(path, picked)), Activity::Connecting(own)) => {
                own.pick(context, &path, picked);
                Ok(())
            }
            (Command::Connect(command), _) => {
                self.activity = Activity::Connecting(Connecting::begin(context, command).await?);
                Ok(())
            }
            // Each of these was meant for an activity that has since ended.
            (
                Command::Import(_)
                | Command::Restore(_)
                | Command::Resolve(..)
                | Command::RunScript(_),
                _,
            ) => Ok(()),
            // The engine answers these itself, at once.
            (Command::Stop | Command::Query(_), _) => Ok(()),
        }
    }

    /// Finishes what a command began. A review is shown first, so that it can be read while its
    /// hashes are worked out.
    async fn settle(&mut self) -> Outcome {
        if let Activity::Planning(planning) = &mut self.activity {
            if planning.is_empty() {
                self.set_aside = planning.set_aside();
                self.browse(Placement::Kept).await?;
            } else {
                self.set_aside = SetAside::default();
            }
        }
        let awaits_proposal = match &self.activity {
            Activity::Planning(own) => own.awaits_proposal(),
            Activity::Importing(own) => own.awaits_proposal(),
            _ => false,
        };
        if awaits_proposal {
            self.show(false);
        }
        let outcome = match &mut self.activity {
            Activity::Planning(own) if awaits_proposal => own.propose(&mut self.context).await,
            Activity::Importing(own) if awaits_proposal => own.propose(&mut self.context).await,
            _ => Ok(()),
        };
        if outcome.is_err() && matches!(self.activity, Activity::Importing(_)) {
            self.browse(Placement::Rearranged).await?;
        }
        // A plan announces itself before each run.
        if !matches!(self.activity.beneath_download(), Activity::Planning(_)) {
            Checkpoint::announce(&self.context, None);
        }
        outcome
    }

    pub fn show(&mut self, settled: bool) {
        let context = &self.context;
        let pane = self.activity.pane();
        context.shared.view.replace(pane.view.clone());
        let grid = pane.view.as_ref().map(|view| view.grid());
        let page = pane.page.clone();
        let workspace = context.workspace.describe(context.current);
        let (can_undo, can_redo) = match self.activity.beneath_download() {
            Activity::Planning(planning) => (true, planning.can_redo()),
            _ => (
                workspace.can_undo || !self.set_aside.undo.is_empty(),
                workspace.can_redo || !self.set_aside.redo.is_empty(),
            ),
        };
        let screen = Screen {
            settled,
            handled: self.handled,
            workspace,
            can_undo,
            can_redo,
            grid,
            page,
            activity: self.activity.describe(&context.workspace.tables()),
            ask: self
                .asking
                .describe(crate::ask::failure(&self.activity).is_some()),
            notice: context.notice.clone(),
            notice_turn: self.notice_turn,
        };
        context.host().emit(Event::Screen(Box::new(screen)));
    }

    /// Does a little of what can wait. Returns whether there is more.
    pub fn use_idle_time(&mut self) -> bool {
        let Activity::Browsing(browsing) = &mut self.activity else {
            return false;
        };
        match browsing.look_for_suggestions() {
            Search::GoesOn => true,
            Search::HasFound => {
                self.show(true);
                false
            }
            Search::IsOver => false,
        }
    }

    fn asker(&mut self) -> Asker<'_, H> {
        Asker {
            asking: &mut self.asking,
            context: &mut self.context,
            activity: &mut self.activity,
        }
    }

    /// Drops whatever is unapproved, and shows the open table.
    async fn browse(&mut self, placement: Placement) -> Outcome {
        let mut browsing = Box::<Browsing>::default();
        let outcome = browsing.refresh(&mut self.context, placement).await;
        self.activity = Activity::Browsing(browsing);
        outcome
    }

    /// Catches up with the store. Work in progress stays, and is a conflict if its base has moved.
    async fn refresh(&mut self) -> Outcome {
        self.context.catch_up().await?;
        match self.activity.beneath_download() {
            Activity::Browsing(own) => {
                own.refresh(&mut self.context, Placement::Rearranged)
                    .await?
            }
            Activity::Planning(own) => own.check_for_conflict(&self.context),
            _ => {}
        }
        Ok(())
    }

    /// The plan in progress, or a new empty one for the open table.
    async fn planning(&mut self) -> Outcome<(&mut Planning, &mut Context<H>)> {
        self.activity.close_download();
        if !matches!(self.activity, Activity::Planning(_)) {
            let table = self.context.current()?;
            self.activity =
                Activity::Planning(Planning::of_steps(&mut self.context, table, Vec::new()).await?);
        }
        match &mut self.activity {
            Activity::Planning(planning) => Ok((planning, &mut self.context)),
            _ => Err(EngineError::NotEditable),
        }
    }

    async fn edit(&mut self, selection: Selection, command: EditCommand) -> Outcome {
        let is_planning = matches!(self.activity.beneath_download(), Activity::Planning(_));
        let view = self
            .activity
            .pane()
            .view
            .clone()
            .filter(|view| is_planning || view.tab.editable);
        let view = view.ok_or(EngineError::NotEditable)?;
        let (planning, context) = self.planning().await?;
        if !is_planning {
            planning.start_from(context, &view.tab).await?;
        }
        planning.edit(context, &view, selection, command).await
    }

    async fn attach(&mut self, mut files: Vec<Attached<H::File>>) -> Outcome {
        let context = &mut self.context;
        if let Activity::Downloading(own) = &mut self.activity
            && own.needs_original()
            && !files.is_empty()
        {
            let export = own.take_original(context, files.remove(0)).await?;
            return self.export(export).await;
        }
        if let [only] = &files[..]
            && only.name.to_lowercase().ends_with(".zip")
        {
            let label = format!("Checking {}", only.name);
            match context
                .shared
                .clone()
                .stoppable(&label, Restoring::begin(context, only.clone()))
                .await?
            {
                Err(EngineError::Portable(PortableError::NotAWorkspace)) => {}
                restoring => {
                    self.activity = Activity::Restoring(Box::new(restoring?));
                    return Ok(());
                }
            }
        }
        let shows_first_rows = matches!(self.activity, Activity::Browsing(_));
        let files = files.into_iter().map(|file| (file, None)).collect();
        self.activity =
            Activity::Importing(Importing::begin(context, files, shows_first_rows).await?);
        Ok(())
    }

    async fn export(&mut self, export: Export) -> Outcome {
        if matches!(
            (&export, &self.activity),
            (Export::Table(_), Activity::Planning(_))
        ) {
            return Err(EngineError::Needs(
                "Approve or discard your changes, and then download.",
            ));
        }
        downloading::begin(&mut self.activity, &mut self.context, export).await;
        // The choices can be changed while the file is being made.
        self.show(false);
        if let Activity::Downloading(own) = &mut self.activity {
            own.prepare(&mut self.context).await;
        }
        Ok(())
    }

    async fn open(&mut self, place: Place) -> Outcome {
        let context = &mut self.context;
        self.activity.pane().page = match place {
            Place::Grid => None,
            Place::Table(id) => {
                context.workspace.table_item(id)?;
                context.current = Some(id);
                self.set_aside = SetAside::default();
                context.host().emit(Event::Busy {
                    label: "Opening".into(),
                    stoppable: true,
                });
                return self.browse(Placement::Rearranged).await;
            }
            Place::Script { manifest, run } => {
                let mut scripting = Box::new(Scripting::open(context, manifest).await?);
                if run {
                    scripting.run(context, None).await;
                }
                self.activity = Activity::Scripting(scripting);
                return Ok(());
            }
            Place::File(path) => Some(page_of(&path, context.workspace.text(&path).await?)),
            Place::Storage => Some(Page::Storage),
            Place::Sent => Some(Page::Sent(self.asking.sent.clone())),
            Place::Ledger => Some(audit::ledger_page(&mut context.workspace).await?),
            Place::Usage => Some(Page::Usage(
                audit::usage_report(&mut context.workspace).await?,
            )),
        };
        Ok(())
    }
}
