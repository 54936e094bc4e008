//! A step does not allocate. This test has a binary of its own, for its allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use sphyl_physics::{Backend, Batch, Model, Simulation, World};

#[allow(dead_code)]
#[path = "cases/scenes.rs"]
mod scenes;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it only counts, and hands every call on to the system's allocator.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_step_does_not_allocate() {
    let mut batch = Batch::new(Backend::Widest);
    for lane in 0..batch.lanes() {
        let world = if lane % 3 == 0 { World::sea() } else { World::land() };
        let model = Model::new(&scenes::creature(lane as u64, 12, 3e4), &world).unwrap();
        let robot = scenes::robot(lane == 1);
        let model = if matches!(lane, 1 | 2) {
            Model::new(&robot.body, &robot.world).unwrap()
        } else {
            model
        };
        batch.load(lane, &model, &model.rest_state(), scenes::STEP);
    }
    let before = ALLOCATIONS.get();
    for step in 0..600 {
        for lane in 0..batch.lanes() {
            batch.lane(lane).set_controls(&scenes::wave(f64::from(step) * scenes::STEP, 1.5));
        }
        batch.step();
    }
    assert!(before > 0);
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(
        (0..batch.lanes()).any(|lane| batch.lane(lane).diagnostics().max_self_penetration > 0.0)
    );
}
