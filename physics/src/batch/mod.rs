//! Several bodies stepped at once, one in each lane.

mod episode;
mod lane;

pub use self::episode::{Episode, Next};
pub use self::lane::Lane;
use crate::arrays::Arrays;
use crate::kernel::{AnyKernel, Kernel};
use crate::math::Narrow;
use crate::model::Model;
use crate::state::State;
use crate::usage::LaneUsage;

/// The number that a batch computes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// f32, in as many lanes as this processor has: 16 with AVX-512, 8 with AVX2, otherwise 4.
    #[default]
    Widest,
    /// f32, in 4 lanes. It gives the same bits as `Widest`; on x86, far more slowly.
    Narrow,
    /// f64, one body at a time.
    Reference,
}

impl Backend {
    fn kernel(self) -> Box<dyn AnyKernel> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Widest if crate::math::Widest::is_supported() => {
                Box::new(Kernel::<crate::math::Widest>::new())
            }
            _ => self.kernel_of_up_to_eight(),
        }
    }

    fn kernel_of_up_to_eight(self) -> Box<dyn AnyKernel> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Widest if crate::math::Wide::is_supported() => {
                Box::new(Kernel::<crate::math::Wide>::new())
            }
            Self::Widest | Self::Narrow => Box::new(Kernel::<Narrow>::new()),
            Self::Reference => Box::new(Kernel::<f64>::new()),
        }
    }
}

/// Steps one body in each of its lanes. Any models, worlds and step sizes may share a batch, and a
/// body's motion never depends on the others. Lanes that share a SIMD vector cost what the largest
/// body among them would, so put like bodies side by side.
///
/// [`Batch::run`] takes a queue of episodes through the lanes. Or step them yourself:
///
/// ```
/// use sphyl_physics::{Arrays, Backend, Batch, Model, mjcf};
///
/// let scene = mjcf::parse(
///     r#"<mujoco>
///          <worldbody><body><joint name="j" axis="0 0 1"/><geom size="0.1"/></body></worldbody>
///          <actuator><motor joint="j"/></actuator>
///        </mujoco>"#,
/// )?;
/// let model = Model::new(&scene.body, &scene.world)?;
/// let (mut batch, mut arrays) = (Batch::with_lanes(Backend::Widest, 100), Arrays::default());
/// for lane in 0..100 {
///     batch.load(lane, &model, &model.rest_state(), 0.01); // a reset
/// }
/// let saved = batch.lane(7).state();
///
/// batch.set_controls(&[1.0; 100]);
/// batch.step();
/// batch.load(7, &model, &saved, 0.01); // a restore
/// batch.read(&mut arrays);
/// assert!(arrays.qvel[6] > 0.0 && arrays.qvel[7] == 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Batch {
    /// Each holds `width` lanes.
    kernels: Vec<Box<dyn AnyKernel>>,
    /// While [`Batch::run`] has eight lanes in place of sixteen, the other kernel; and the reverse.
    spare: Option<Box<dyn AnyKernel>>,
    width: usize,
    lanes: usize,
}

impl Batch {
    /// A batch of as many lanes as one SIMD vector has, all empty.
    pub fn new(backend: Backend) -> Self {
        let kernel = backend.kernel();
        Self { width: kernel.lanes(), lanes: kernel.lanes(), kernels: vec![kernel], spare: None }
    }

    /// A batch of any number of lanes, all empty.
    pub fn with_lanes(backend: Backend, lanes: usize) -> Self {
        let mut batch = Self { lanes, ..Self::new(backend) };
        batch.kernels.resize_with(lanes.div_ceil(batch.width), || backend.kernel());
        batch
    }

    /// How many bodies it holds.
    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// Puts a body in a lane, in place of any other, to be advanced by `step` seconds at a time.
    ///
    /// # Panics
    /// If there is no such lane, the state is not one of this model, or the step is not over 0.
    pub fn load(&mut self, lane: usize, model: &Model, state: &State, step: f64) {
        let (kernel, index) = self.locate(lane);
        assert!(model.fits(state), "the state is not one of this model");
        assert!(step > 0.0, "the step must be over 0, not {step}");
        self.kernels[kernel].load(index, model, state, step);
    }

    /// Empties a lane, so that it costs nothing.
    ///
    /// # Panics
    /// If there is no such lane.
    pub fn unload(&mut self, lane: usize) {
        let (kernel, index) = self.locate(lane);
        self.kernels[kernel].unload(index);
    }

    /// Sets every body's controls, to be held until they are set again: [`Model::nu`] for each
    /// loaded lane, end to end.
    ///
    /// # Panics
    /// If there are more or fewer.
    pub fn set_controls(&mut self, mut controls: &[f32]) {
        let count = |kernel: &dyn AnyKernel, lane| {
            if kernel.is_loaded(lane) { kernel.model(lane).nu() } else { 0 }
        };
        let in_kernel = |kernel| (0..self.width).map(move |lane| count(kernel, lane));
        let needed: usize = self.kernels.iter().map(Box::as_ref).flat_map(in_kernel).sum();
        assert!(controls.len() == needed, "{} controls, for {needed} actuators", controls.len());
        for kernel in &mut self.kernels {
            for lane in 0..self.width {
                let own;
                (own, controls) = controls.split_at(count(&**kernel, lane));
                kernel.set_controls(lane, own);
            }
        }
    }

    /// Advances every body by its step. It does not allocate, short of hundreds of contacts between
    /// parts at once.
    pub fn step(&mut self) {
        for kernel in self.kernels.iter_mut().filter(|kernel| kernel.running() != 0) {
            kernel.step();
        }
    }

    /// Reads every loaded lane into `arrays`, in place of what they held. It changes no motion, and
    /// allocates only when the bodies have changed.
    pub fn read(&mut self, arrays: &mut Arrays) {
        arrays.clear();
        self.kernels.iter_mut().for_each(|kernel| kernel.append_arrays(arrays));
    }

    /// How much of its work so far was on real bodies.
    pub fn usage(&self) -> LaneUsage {
        let mut usage = LaneUsage::default();
        self.kernels.iter().chain(&self.spare).for_each(|kernel| usage += kernel.usage());
        usage
    }

    /// The body in a lane.
    ///
    /// # Panics
    /// If the lane is empty.
    #[inline]
    pub fn lane(&mut self, index: usize) -> Lane<'_> {
        assert!(self.is_loaded(index), "lane {index} is empty");
        let (kernel, index) = self.locate(index);
        Lane { kernel: &mut *self.kernels[kernel], index }
    }

    #[inline]
    fn is_loaded(&self, lane: usize) -> bool {
        let (kernel, index) = self.locate(lane);
        self.kernels[kernel].is_loaded(index)
    }

    /// A lane's kernel, and its place in that. The width is a power of two.
    #[inline]
    fn locate(&self, lane: usize) -> (usize, usize) {
        assert!(lane < self.lanes, "there is no lane {lane}");
        (lane >> self.width.trailing_zeros(), lane & (self.width - 1))
    }
}
