//! The tasks that a program adds. Files hold only a task's name, so reading one looks it up here.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Rules, Task};
use crate::Error;

/// A task that [`Task::register`] made.
#[derive(Clone, Copy)]
pub struct CustomTask {
    pub(super) name: &'static str,
    pub(super) rules: &'static dyn Rules,
}

fn registered() -> MutexGuard<'static, Vec<CustomTask>> {
    static TASKS: Mutex<Vec<CustomTask>> = Mutex::new(Vec::new());
    TASKS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl CustomTask {
    pub(super) fn named(name: &str) -> Option<Self> {
        registered().iter().copied().find(|task| task.name == name)
    }
}

impl Task {
    /// Adds a task to this process. From then on, configs, creatures and runs that name it open.
    ///
    /// The name must begin with `x-`, as no built-in task's ever will, and go on in lower-case letters,
    /// digits and hyphens. It fails if the name is otherwise, or is taken.
    pub fn register(name: &'static str, rules: &'static dyn Rules) -> Result<Self, Error> {
        let refuse = |cause| Err(Error::at(format!("task `{name}`"), cause));
        // A run's folder is named after its task.
        let is_plain =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        if !name.starts_with("x-") || !name.bytes().all(is_plain) {
            return refuse("a name is `x-`, and then lower-case letters, digits and hyphens");
        }
        let mut tasks = registered();
        if tasks.iter().any(|task| task.name == name) {
            return refuse("there is a task of that name already");
        }
        let task = CustomTask { name, rules };
        tasks.push(task);
        Ok(Self::Custom(task))
    }
}

impl PartialEq for CustomTask {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for CustomTask {}

impl fmt::Debug for CustomTask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}
