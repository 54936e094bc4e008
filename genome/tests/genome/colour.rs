//! Colour genes: what they show, and that they change nothing else.

use sphyl_genome::graph::*;
use sphyl_genome::{Encoding, stream};

use crate::support::{Puppet, drift, encoding, genome, node, read, tip};

/// A chain of three pure green parts, whose hue reads `source`.
fn green_chain(source: Source) -> Genome {
    let fixed = |rest| ColourEffector { rest, input: Input::constant(0.0) };
    let hue = ColourEffector { rest: 1.0 / 3.0, input: read(source) };
    let colour = Some(Colour { hue, saturation: fixed(1.0), brightness: fixed(1.0) });
    genome(vec![Node { colour, ..node(3, vec![tip(0)]) }])
}

#[test]
fn a_hue_follows_its_own_joint() {
    let grown = encoding(|_| {}).grow(&green_chain(Source::Own(Signal::JointAngle(2)))).unwrap();
    let (mut colours, mut puppet) = (grown.colours.unwrap(), Puppet::at_rest(&grown.body));
    assert_eq!(colours.at_rest(), [Some([0, 255, 0]); 3]);
    // Two thirds of a command turn the hue by 60°: to cyan one way, and to yellow the other.
    (puppet.angles[1][0], puppet.angles[2][0]) = (2.0 / 3.0, -2.0 / 3.0);
    let settled = (0..60).map(|_| colours.tick(&puppet, &[])).last().unwrap();
    assert_eq!(settled, [[0, 255, 0], [0, 255, 255], [255, 255, 0]].map(Some));
}

#[test]
fn a_hue_keeps_time_with_the_motor_that_reads_the_same_neuron() {
    let grown = encoding(|_| {}).grow(&green_chain(Source::Own(Signal::Neuron(0)))).unwrap();
    let (mut colours, mut brain) = (grown.colours.unwrap(), grown.brain);
    let puppet = Puppet::at_rest(&grown.body);
    for _ in 0..120 {
        let [red, _, blue] = colours.tick(&puppet, &[])[1].unwrap().map(f32::from);
        // A full command is 90°, and from green each 60° adds all of red or of blue.
        let expected = (1.5 * brain.think(&puppet, &[])[0]).clamp(-1.0, 1.0);
        assert!(((blue - red) / 255.0 - expected).abs() < 0.01, "{red} {blue} {expected}");
    }
}

#[test]
fn colour_genes_are_drawn_only_when_asked_for_and_change_no_motion() {
    let (plain, painting) = (encoding(|_| {}), encoding(|settings| settings.colour = true));
    let rng = &mut stream(3, &[]);
    drift(&plain, 100, |bare| {
        assert!(!plain.write_text(bare).contains("colour"));
        let mut painted = bare.clone();
        painting.mutate(&mut painted, 0, rng);
        if let Ok(before) = plain.grow(bare) {
            let after = painting.grow(&painted).unwrap();
            assert!(before.colours.is_none());
            assert!(after.colours.unwrap().at_rest().iter().all(Option::is_some));
            assert!(before.body == after.body && before.brain == after.brain);
        }
    });
}

#[test]
fn colour_genes_stay_valid_and_are_stored() {
    let painting = encoding(|settings| settings.colour = true);
    drift(&painting, 300, |genome| {
        assert_eq!(painting.read_text(&painting.write_text(genome)).as_ref(), Ok(genome));
    });
    let mut broken = green_chain(Source::Constant);
    broken.nodes[0].colour.as_mut().unwrap().saturation.rest = 2.0;
    assert_eq!(painting.validate(&broken).unwrap_err().place, "nodes[0].colour.saturation.rest");
}
