//! Development: in each round some cells divide, and then all update their genes at once.

use super::CellsSettings;
use super::network::{Genome, Role, Signal};

/// In the order of [`Phenotype::genes`](crate::Phenotype::genes).
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellType {
    Motor,
    Nerve,
    Body,
    Sensor,
}

#[derive(Clone)]
pub(super) struct Cell {
    /// A bit for each gene.
    pub(super) state: u32,
    pub(super) mother: usize,
    /// The cell that it is attached to, which later divisions may change.
    parent: Option<usize>,
    /// Those attached to its far end, and to its sides. Of two at the sides, the second is mirrored.
    pub(super) tip: Option<usize>,
    pub(super) sides: Vec<usize>,
    pub(super) is_mirrored: bool,
    on_midline: bool,
}

impl Cell {
    pub(super) fn has(&self, role: Role) -> bool {
        self.state >> role as u32 & 1 == 1
    }

    pub(super) fn cell_type(&self) -> CellType {
        match (self.has(Role::Contracts), self.has(Role::Signals)) {
            (true, false) => CellType::Motor,
            (true, true) => CellType::Nerve,
            (false, false) => CellType::Body,
            (false, true) => CellType::Sensor,
        }
    }

    /// Whether it hangs from one other, and nothing from it.
    pub(super) fn is_a_tip(&self) -> bool {
        self.parent.is_some() && self.neighbours().count() == 1
    }

    fn neighbours(&self) -> impl Iterator<Item = usize> {
        self.parent.iter().chain(&self.tip).chain(&self.sides).copied()
    }
}

/// A tree of cells, in their order of birth.
#[derive(Clone)]
pub(super) struct Embryo {
    pub(super) cells: Vec<Cell>,
}

impl Embryo {
    /// The egg, and then the embryo after each round.
    pub(super) fn develop(genome: &Genome, settings: &CellsSettings) -> impl Iterator<Item = Self> {
        let egg = Cell {
            state: genome.egg(),
            mother: 0,
            parent: None,
            tip: None,
            sides: Vec::new(),
            is_mirrored: false,
            on_midline: true,
        };
        let round = |embryo: &Self| Some(embryo.after_a_round(genome, settings.max_parts));
        std::iter::successors(Some(Self { cells: vec![egg] }), round).take(settings.rounds + 1)
    }

    fn after_a_round(&self, genome: &Genome, max_cells: usize) -> Self {
        let (mut next, old) = (self.clone(), self.cells.len());
        (0..old).filter(|&cell| self.cells[cell].has(Role::Divides)).for_each(|it| next.divide(it));
        // All or none, so that the limit does not break a body's symmetry.
        if next.cells.len() > max_cells {
            next = self.clone();
        }
        let update = |(index, cell): (usize, &Cell)| {
            let around = cell.neighbours().fold(0, |bits, other| bits | next.cells[other].state);
            genome.update(|signal| match signal {
                Signal::Own(gene) => cell.state >> gene & 1 == 1,
                Signal::Neighbour(gene) => around >> gene & 1 == 1,
                Signal::Midline => cell.on_midline,
                Signal::Edge => cell.tip.is_none(),
                Signal::Newborn => index >= old,
                Signal::Mirrored => cell.is_mirrored,
            })
        };
        let states: Vec<u32> = next.cells.iter().enumerate().map(update).collect();
        next.cells.iter_mut().zip(states).for_each(|(cell, state)| cell.state = state);
        next
    }

    /// Along its length, a cell puts its daughter between itself and whatever was at its end. It
    /// can divide sideways once, and on the midline that gives a pair.
    fn divide(&mut self, mother: usize) {
        let (cell, first) = (&self.cells[mother], self.cells.len());
        let daughter = Cell { mother, parent: Some(mother), sides: Vec::new(), ..*cell };
        if !cell.has(Role::Sideways) {
            daughter.tip.into_iter().for_each(|beyond| self.cells[beyond].parent = Some(first));
            self.cells[mother].tip = Some(first);
            self.cells.push(daughter);
        } else if cell.sides.is_empty() {
            let bud = Cell { tip: None, on_midline: false, ..daughter };
            let twin = cell.on_midline.then(|| Cell { is_mirrored: true, ..bud.clone() });
            self.cells.extend([bud].into_iter().chain(twin));
            self.cells[mother].sides = (first..self.cells.len()).collect();
        }
    }

    /// For each cell, the nearest of this type and how many cells away that is, if there is any.
    pub(super) fn nearest(&self, wanted: CellType) -> Vec<Option<(usize, usize)>> {
        let source =
            |(index, cell): (usize, &Cell)| (cell.cell_type() == wanted).then_some((index, 0));
        let mut nearest: Vec<_> = self.cells.iter().enumerate().map(source).collect();
        // Breadth first.
        let mut queue: std::collections::VecDeque<_> =
            nearest.iter().flatten().map(|&found| (found.0, found)).collect();
        while let Some((cell, (source, distance))) = queue.pop_front() {
            for next in self.cells[cell].neighbours() {
                if nearest[next].is_none() {
                    nearest[next] = Some((source, distance + 1));
                    queue.push_back((next, (source, distance + 1)));
                }
            }
        }
        nearest
    }
}
