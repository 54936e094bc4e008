//! Settings with room for a genome that was written by hand.

use super::genes::{Genome, Role};
use super::settings::{GraphSettings, PartShape};
use super::tree::unroll;
use super::validate::{MAX_PARTS, SIZE, validate};

impl GraphSettings {
    /// With its limits widened until a valid genome grows just as it is written.
    #[doc(hidden)]
    pub fn with_room_for(mut self, genome: &Genome) -> Self {
        if validate(genome).is_err() {
            return self;
        }
        let widen =
            |range: &mut [f64; 2], value: f64| *range = [range[0].min(value), range[1].max(value)];
        let parts = unroll(genome, MAX_PARTS);
        for part in &parts {
            let node = &genome.nodes[part.node];
            let [length, width, height] =
                node.size.map(|it| (it * part.scale).clamp(SIZE[0], SIZE[1]));
            let (lengths, thicknesses) = match node.role {
                Role::Trunk => (&mut self.length, &mut self.thickness),
                Role::Limb => (&mut self.limb_length, &mut self.limb_thickness),
                Role::Fin => (&mut self.fin_length, &mut self.fin_thickness),
            };
            widen(lengths, length);
            if node.role == Role::Fin {
                widen(thicknesses, width.min(height));
                widen(&mut self.fin_width, width.max(height));
            } else {
                widen(thicknesses, width);
                widen(thicknesses, if self.shape == PartShape::Box { height } else { width });
            }
            self.max_neurons = self.max_neurons.max(node.neurons.len());
            self.max_connections = self.max_connections.max(node.connections.len());
        }
        widen(&mut self.frequency, genome.tempo);
        self.min_parts = self.min_parts.min(parts.len());
        self.max_parts = self.max_parts.max(parts.len()).min(MAX_PARTS);
        self.max_nodes = self.max_nodes.max(genome.nodes.len());
        self.max_central_neurons = self.max_central_neurons.max(genome.central.len());
        self
    }
}
