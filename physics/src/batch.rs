//! Several bodies stepped at once, one in each lane.

use glam::DVec3;

use crate::kernel::Kernel;
use crate::math::Narrow;
use crate::{ContactPoint, Faces, Gauges, Model, Pose, Simulation, State};

/// The number that a batch computes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// f32, in as many lanes as this processor has: 8 with AVX2, otherwise 4.
    #[default]
    Widest,
    /// f32, in 4 lanes. It gives the same bits as `Widest`; on x86, far more slowly.
    Narrow,
    /// f64, one body at a time.
    Reference,
}

/// A kernel, whatever its number. Methods that take a lane are those of [`Simulation`].
pub(crate) trait Engine: Send {
    fn lanes(&self) -> usize;
    fn is_loaded(&self, lane: usize) -> bool;
    /// A bit for each lane that is loaded and has not diverged.
    fn running(&self) -> u32;
    fn load(&mut self, lane: usize, model: &Model, state: &State, step: f64);
    fn unload(&mut self, lane: usize);
    fn step(&mut self);
    fn model(&self, lane: usize) -> &Model;
    fn saved(&self, lane: usize) -> State;
    fn set_controls(&mut self, lane: usize, controls: &[f32]);
    fn set_motors(&mut self, lane: usize, on: bool);
    fn set_friction(&mut self, lane: usize, on: bool);
    fn halt(&mut self, lane: usize);
    fn joint_position(&self, lane: usize, link: usize, dof: usize) -> f32;
    fn touched_faces(&self, lane: usize, link: usize) -> Faces;
    fn link_pose(&self, lane: usize, link: usize) -> Pose;
    fn centre_of_mass(&self, lane: usize) -> DVec3;
    fn centre_of_tree(&self, lane: usize, link: usize) -> Option<DVec3>;
    fn contacts(&self, lane: usize) -> Vec<ContactPoint>;
    fn gauges(&self, lane: usize) -> Gauges;
}

/// Steps one body in each of its lanes. Any models, worlds and step sizes may share a batch, and a
/// body's motion never depends on the others. A step costs what the largest body's would.
pub struct Batch(Box<dyn Engine>);

/// One body's run from start to end, for [`Batch::run`].
pub trait Episode {
    /// What it ends with.
    type Outcome;

    /// The model, its first state, and the step in seconds.
    fn start(&mut self) -> (Model, State, f64);

    /// Called before the first step, and then after each run of steps that it asks for; sooner if
    /// the body diverges, and it should then end.
    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Self::Outcome>;
}

/// What an [`Episode`] wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next<T> {
    /// Take this many steps.
    Steps(u32),
    /// It has ended.
    Done(T),
}

impl Batch {
    /// A batch with every lane empty.
    pub fn new(backend: Backend) -> Self {
        Self(match backend {
            #[cfg(target_arch = "x86_64")]
            Backend::Widest if crate::math::Wide::is_supported() => {
                Box::new(Kernel::<crate::math::Wide>::new())
            }
            Backend::Widest | Backend::Narrow => Box::new(Kernel::<Narrow>::new()),
            Backend::Reference => Box::new(Kernel::<f64>::new()),
        })
    }

    /// How many bodies it holds.
    pub fn lanes(&self) -> usize {
        self.0.lanes()
    }

    /// Puts a body in a lane, in place of any other, to be advanced by `step` seconds at a time.
    ///
    /// # Panics
    /// If there is no such lane, the state is not one of this model, or the step is not over 0.
    pub fn load(&mut self, lane: usize, model: &Model, state: &State, step: f64) {
        assert!(lane < self.lanes(), "there is no lane {lane}");
        assert!(model.fits(state), "the state is not one of this model");
        assert!(step > 0.0, "the step must be over 0, not {step}");
        self.0.load(lane, model, state, step);
    }

    /// Empties a lane, so that it costs nothing.
    ///
    /// # Panics
    /// If there is no such lane.
    pub fn unload(&mut self, lane: usize) {
        self.0.unload(lane);
    }

    /// Advances every body by its step. It does not allocate.
    pub fn step(&mut self) {
        self.0.step();
    }

    /// The body in a lane.
    ///
    /// # Panics
    /// If the lane is empty.
    pub fn lane(&mut self, index: usize) -> Lane<'_> {
        assert!(self.0.is_loaded(index), "lane {index} is empty");
        Lane { engine: &mut *self.0, index }
    }

    /// Runs the episodes to their ends, giving each lane the next as soon as its own is done, and
    /// reports each outcome with its episode's number. Sort them by size, the largest first.
    pub fn run<E: Episode>(
        &mut self,
        episodes: impl IntoIterator<Item = (usize, E)>,
        mut done: impl FnMut(usize, E::Outcome),
    ) {
        let mut episodes = episodes.into_iter().fuse();
        let mut playing: Vec<Option<(usize, E, u32)>> = (0..self.lanes()).map(|_| None).collect();
        loop {
            let running = self.0.running();
            for (lane, place) in playing.iter_mut().enumerate() {
                if let Some((_, _, steps_left)) = place {
                    *steps_left = if running >> lane & 1 == 1 { *steps_left - 1 } else { 0 };
                }
                self.attend(lane, place, &mut episodes, &mut done);
            }
            if playing.iter().all(Option::is_none) {
                return;
            }
            self.step();
        }
    }

    /// Advances or replaces a lane's episode until it wants steps, or none is left.
    fn attend<E: Episode>(
        &mut self,
        lane: usize,
        place: &mut Option<(usize, E, u32)>,
        episodes: &mut impl Iterator<Item = (usize, E)>,
        done: &mut impl FnMut(usize, E::Outcome),
    ) {
        loop {
            match place {
                Some((_, _, 1..)) => return,
                Some((number, episode, steps_left)) => {
                    match episode.advance(&mut self.lane(lane)) {
                        Next::Steps(steps) => *steps_left = steps,
                        Next::Done(outcome) => {
                            done(*number, outcome);
                            *place = None;
                        }
                    }
                }
                None => {
                    let Some((number, mut episode)) = episodes.next() else {
                        if self.0.is_loaded(lane) {
                            self.unload(lane);
                        }
                        return;
                    };
                    let (model, state, step) = episode.start();
                    self.load(lane, &model, &state, step);
                    *place = Some((number, episode, 0));
                }
            }
        }
    }
}

/// One body of a [`Batch`].
pub struct Lane<'a> {
    engine: &'a mut dyn Engine,
    index: usize,
}

impl Lane<'_> {
    /// Its model.
    pub fn model(&self) -> &Model {
        self.engine.model(self.index)
    }

    /// Its state, from which it can be continued bit for bit.
    pub fn state(&self) -> State {
        self.engine.saved(self.index)
    }
}

impl Simulation for Lane<'_> {
    fn set_controls(&mut self, controls: &[f32]) {
        self.engine.set_controls(self.index, controls);
    }

    fn set_motors(&mut self, on: bool) {
        self.engine.set_motors(self.index, on);
    }

    fn set_friction(&mut self, on: bool) {
        self.engine.set_friction(self.index, on);
    }

    fn halt(&mut self) {
        self.engine.halt(self.index);
    }

    fn joint_position(&self, link: usize, dof: usize) -> f32 {
        self.engine.joint_position(self.index, link, dof) + 0.0
    }

    fn touched_faces(&self, link: usize) -> Faces {
        self.engine.touched_faces(self.index, link)
    }

    fn link_pose(&self, link: usize) -> Pose {
        self.engine.link_pose(self.index, link)
    }

    fn height_above_ground(&self, point: DVec3) -> Option<f64> {
        self.model().0.world.ground.as_ref().map(|ground| ground.height_of(point))
    }

    fn centre_of_mass(&self) -> DVec3 {
        self.engine.centre_of_mass(self.index) + 0.0
    }

    fn centre_of_tree(&self, link: usize) -> Option<DVec3> {
        self.engine.centre_of_tree(self.index, link).map(|centre| centre + 0.0)
    }

    fn energy(&self) -> f64 {
        let totals = self.model().totals(&self.state());
        totals.kinetic_energy + totals.potential_energy
    }

    fn contacts(&self) -> Vec<ContactPoint> {
        self.engine.contacts(self.index)
    }

    fn gauges(&self) -> Gauges {
        self.engine.gauges(self.index)
    }

    fn diverged(&self) -> bool {
        self.engine.running() >> self.index & 1 == 0
    }
}
