//! Any number of bodies, in SIMD vectors that threads share out.

use std::sync::Arc;

use rayon::ThreadPool;
use rayon::prelude::*;
use sphyl_physics::{Backend, Batch, Lane, Simulation, State};

use crate::caller::pool;
use crate::model::Compiled;

/// A body in a lane.
pub(crate) struct Member {
    /// The caller's number for it.
    pub(crate) index: usize,
    pub(crate) compiled: Arc<Compiled>,
    pub(crate) dt: f64,
    /// The time at which it was loaded, and the steps since.
    clock: (f64, u64),
}

impl Member {
    /// The seconds since its reset.
    pub(crate) fn time(&self) -> f64 {
        self.clock.0 + self.clock.1 as f64 * self.dt
    }
}

/// One vector's bodies. It takes all its steps at once, while it is in the cache.
pub(crate) struct Vector {
    pub(crate) batch: Batch,
    pub(crate) members: Vec<Member>,
}

impl Vector {
    pub(crate) fn load(&mut self, lane: usize, state: &State, time: f64) {
        let member = &mut self.members[lane];
        self.batch.load(lane, &member.compiled.model, state, member.dt);
        member.clock = (time, 0);
    }

    /// With the controls of its start.
    pub(crate) fn restart(&mut self, lane: usize, state: Option<&State>) {
        let compiled = self.members[lane].compiled.clone();
        self.load(lane, state.unwrap_or(&compiled.start), 0.0);
        self.batch.lane(lane).set_controls(&compiled.start_controls);
    }

    pub(crate) fn step(&mut self, steps: u64) {
        (0..steps).for_each(|_| self.batch.step());
        self.members.iter_mut().for_each(|member| member.clock.1 += steps);
    }
}

pub(crate) struct Lanes {
    vectors: Vec<Vector>,
    /// Each body's vector, and its lane there.
    places: Vec<(usize, usize)>,
    threads: usize,
    /// With the process whose threads they are.
    pool: Option<(u32, ThreadPool)>,
}

impl Lanes {
    /// Each body, with its step, at its start.
    pub(crate) fn new(bodies: Vec<(Arc<Compiled>, f64)>, backend: Backend, threads: usize) -> Self {
        let mut members = Vec::from_iter(
            (bodies.into_iter().enumerate()).map(|(index, (compiled, dt))| Member {
                index,
                compiled,
                dt,
                clock: (0.0, 0),
            }),
        );
        members.sort_by_cached_key(|member| member.compiled.model.batch_key());
        let (mut vectors, mut places) = (Vec::new(), vec![(0, 0); members.len()]);
        let mut members = members.into_iter().peekable();
        while members.peek().is_some() {
            let batch = Batch::new(backend);
            let mut vector =
                Vector { members: members.by_ref().take(batch.lanes()).collect(), batch };
            for lane in 0..vector.members.len() {
                places[vector.members[lane].index] = (vectors.len(), lane);
                vector.restart(lane, None);
            }
            vectors.push(vector);
        }
        Self { threads: threads.min(vectors.len()), vectors, places, pool: None }
    }

    pub(crate) fn len(&self) -> usize {
        self.places.len()
    }

    /// A body's vector, and its lane there.
    pub(crate) fn find(&mut self, index: usize) -> (&mut Vector, usize) {
        let (vector, lane) = self.places[index];
        (&mut self.vectors[vector], lane)
    }

    pub(crate) fn member(&self, index: usize) -> &Member {
        let (vector, lane) = self.places[index];
        &self.vectors[vector].members[lane]
    }

    pub(crate) fn lane(&mut self, index: usize) -> Lane<'_> {
        let (vector, lane) = self.find(index);
        vector.batch.lane(lane)
    }

    /// Does `work` to every vector.
    pub(crate) fn each<T: Send>(
        &mut self,
        work: impl Fn(&mut Vector) -> T + Send + Sync,
    ) -> anyhow::Result<Vec<T>> {
        if self.threads <= 1 {
            return Ok(self.vectors.iter_mut().map(work).collect());
        }
        // After a fork, the old pool has no threads to use or to end.
        let process = std::process::id();
        std::mem::forget(self.pool.take_if(|(owner, _)| *owner != process));
        let (_, pool) = match &mut self.pool {
            Some(pool) => pool,
            none => none.insert((process, pool(self.threads)?)),
        };
        Ok(pool.install(|| self.vectors.par_iter_mut().map(work).collect()))
    }
}
