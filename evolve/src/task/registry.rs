//! The tasks that a program adds.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::TaskDefinition;
use crate::error::Error;
use crate::settings::{CustomTask, Task};

type Registry = BTreeMap<&'static str, &'static dyn TaskDefinition>;

fn registry() -> MutexGuard<'static, Registry> {
    static TASKS: Mutex<Registry> = Mutex::new(BTreeMap::new());
    TASKS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `name` is that of a [`CustomTask`], which only [`Task::register`] makes.
pub(super) fn definition_of(name: &str) -> &'static dyn TaskDefinition {
    registry()[name]
}

impl Task {
    /// Adds a task to this process. From then on, configs, creatures and runs that name it open.
    ///
    /// The name must begin with `x-`, as no built-in task's ever will, and go on in lower-case letters,
    /// digits and hyphens. It fails if the name is otherwise, or is taken.
    pub fn register(
        name: &'static str,
        definition: &'static dyn TaskDefinition,
    ) -> Result<Self, Error> {
        let refuse = |cause| Err(Error::at(format!("task `{name}`"), cause));
        // A run's folder is named after its task.
        let is_plain =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        if !name.starts_with("x-") || !name.bytes().all(is_plain) {
            return refuse("a name is `x-`, and then lower-case letters, digits and hyphens");
        }
        let mut tasks = registry();
        if tasks.contains_key(name) {
            return refuse("there is a task of that name already");
        }
        tasks.insert(name, definition);
        Ok(Self::Custom(CustomTask::declare(name)))
    }
}
