// The JSON that the Rust side writes. Each type has a struct of the same name in cli/web/.

type Vec3 = [number, number, number];
/** w, x, y, z. */
type Quat = [number, number, number, number];
/** sRGB, from 0 to 255. */
type Colour = [number, number, number];

/** Little-endian 16-bit integers in base64, each to be multiplied by `scale`. */
interface Packed { scale: number; data: string }

/** A box of half size `core`, grown by `radius`, and placed in its link's frame. */
interface Solid {
  link: number;
  position: Vec3;
  orientation: Quat;
  core: Vec3;
  radius: number;
  colour: Colour;
  /** The number of the mesh that is drawn in the box's place. */
  skin?: number;
  /** Whether the camera leaves it out of account. */
  scenery?: true;
  /** Whether it is a height field. */
  terrain?: true;
}

/** Ground that is not the plane z = 0. A ripple is its wave number along x and y, its amplitude and its phase. Blocks repeat every `period` metres. */
interface Landscape { axes: Vec3[]; origin: Vec3; ripples: number[][]; period: number; blocks: { centre: Vec3; half: Vec3; turn: Quat }[] }

/** A place of the light, from a frame on. */
interface Light { frame: number; position: Vec3 }

/** A recorded motion. Positions are from the frame's centre of mass. */
interface Clip {
  /** Frames a second. */
  rate: number;
  is_model: boolean;
  ground: boolean;
  /** With neither ground nor water, the body is in open air. */
  water: boolean;
  landscape: Landscape | null;
  lights: Light[];
  /** In newtons, on Earth. */
  weight: number;
  unstable: boolean;
  solids: Solid[];
  links: number;
  /** How many of the first links are the creature's own. In a bout, any rival's follow, then the cube. */
  own_links: number;
  /** In seconds. The clip of a long trial or a large body may be shorter. */
  trial_duration: number;
  centres: Vec3[];
  /** For each link of each frame. */
  positions: Packed;
  orientations: Packed;
  /** sRGB bytes in base64, for each link of each frame, if the brain drives them. */
  colours: string | null;
  /** How many contacts each frame has. */
  contact_counts: number[];
  /** For each contact: the link that the ground pushes, or -1 if it is between two links. */
  contact_links: number[];
  contact_positions: Packed;
  contact_forces: Packed;
}

interface Gene {
  colour: Colour;
  joint: string;
  size: number[];
  recursion_limit: number;
  neurons: number;
  parts: number;
  connections: { target: number; scale: number; reflection: string | { ring: number }; terminal_only: boolean }[];
}

interface GenomeGraph { genes: Gene[]; central_neurons: number; tempo: number; symmetry: string }

/** A sensor, a neuron or a motor. An input from no unit is a constant. */
interface Unit {
  kind: "sensor" | "neuron" | "motor";
  label: string;
  link: number | null;
  inputs: { from: number | null; weight: number }[];
}

/** A creature's motion, and the numbers that are shown beside it. */
interface Replay {
  generation: number;
  fitness: number;
  task: string;
  /** Whether `fitness` holds only against its own rivals. */
  relative: boolean;
  /** Its task's own, the most telling first. */
  figures: { name: string; value: number; unit: string; note: string }[];
  measures: Record<string, number>;
  /** Only a jointed body has one. */
  kind: string | null;
  parts: number;
  clip: Clip;
}

interface CreatureDetails extends Replay {
  name: string | null;
  /** The colour of each link. */
  colours: Colour[];
  genome: GenomeGraph | null;
  /** The genome's text form, if it is no graph. */
  genome_text: string | null;
  brain: Unit[];
}

interface ModelDetails {
  title: string;
  warnings: string[];
  link_names: string[];
  degrees_of_freedom: number;
  actuators: number;
  mass: number;
  triangles: number;
  clip: Clip;
}

interface Overview {
  title: string;
  /** What could not be read. */
  notices: string[];
  /** `digest` changes with any setting. */
  plan: {
    task: string;
    relative: boolean;
    population: number;
    generations: number;
    evaluations: number;
    /** In seconds, if it is a pond. */
    duration: number | null;
    seed: string;
    digest: string;
  } | null;
  /** Whether a process is evolving it now. */
  running: boolean;
  /** The columns of stats.csv, thinned if they are long. */
  history: Record<string, number[]>;
  /** The generations in which a new champion took the lead. */
  reigns: number[];
  archive: Archive | null;
  /** Each kind that has a niche, and the fitness of its best. */
  gallery: [kind: string, fitness: number][];
}

/** The champion's measures in some of the generations. */
interface MeasureHistory { generations: number[]; measures: Record<string, number[]> }

/** The holder of a cell. `place` and `cell` have an entry for each of the two measures. */
interface Elite {
  id: number;
  fitness: number;
  confirmed: boolean;
  generation: number;
  place: number[];
  cell: [from: number, to: number][];
}

/** Fittest first. */
interface Archive { measures: string[]; elites: Elite[] }

interface Relative { id: number; fitness: number }

interface Ancestor {
  generation: number;
  operator: string;
  mutations: number;
  child: Relative;
  parents: Relative[];
  /** How many ancestors came before it. */
  place: number;
  turning_point: boolean;
  replay: Replay | null;
}

interface Lineage {
  length: number;
  cut_short: boolean;
  chapters: Ancestor[];
  portraits: Record<number, { parts: number; png: string } | undefined>;
}

interface Audit {
  verdict: string;
  complete: boolean;
  reasons: string[];
  checks: { name: string; finding: string; requirement: string; passed: boolean }[];
  skipped: { name: string; reason: string }[];
}

interface Report {
  overview: Overview;
  champion: CreatureDetails | null;
  audit: Audit | null;
  story: Lineage | null;
  /** The best of each kind. */
  kinds: [kind: string, best: Replay][];
  measures: MeasureHistory;
  /** A PNG of a whole pond, in base64. */
  pond: string | null;
  settings: [string, string][];
  version: string;
}

/** `Swimmer` in pond_viewer.rs, as the turn begins. */
interface PondSwimmer {
  id: number;
  generation: number;
  parents: [number, number] | null;
  children: number;
  meals: number;
  age: number;
  energy: number;
  /** Toward its goals, over its life. */
  speed: number;
  kind: string | null;
  /** How many of the clip's are its own. */
  solids: number;
  goal: Vec3 | null;
  /** The one that it is after, if its goal is no food. */
  mate: number | null;
}

/** `Turn` in pond_viewer.rs: half a second of the whole pond. */
interface PondTurn { number: number; time: number; half_size: Vec3; clip: Clip; food: Vec3[]; swimmers: PondSwimmer[] }

/** One candidate of a set. */
interface Card {
  role: "founder" | "random" | "parent" | "mutant" | "child" | "edited";
  name: string | null;
  task: string;
  /** The genome's text form. */
  genes: string;
  /** The URL of its drawing, if its encoding has one. */
  drawing: string | null;
  /** A swarm has none. */
  clip: Clip | null;
  speed: number;
  /** In place of `speed`, if its task is not about travel. */
  headline: string | null;
}

/** How a set was made. A step has exactly one of its fields. */
interface HistoryEntry {
  before: number | null;
  step: { start?: { label: string }; pick?: number[]; edit?: number; move?: string };
  generation: number;
  mutations: number;
}

interface Session {
  folder: string;
  /** To be sent with each request. */
  revision: string;
  shown: number;
  redo: number | null;
  history: HistoryEntry[];
  saved: { brood: number; place: number; file: string; fitness: number; exists: boolean }[];
}

/** A few frames of a set's swarms. */
interface SwarmFrames {
  rate: number;
  frames: number;
  /** The step to ask for next. */
  next: number;
  /** `places` has x and y for each frame and agent, as 16-bit shares of the square, in base64. */
  swarms: { places: string; rotation: number; polarization: number }[];
}
