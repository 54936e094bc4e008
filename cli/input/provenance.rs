//! Where `export` keeps the whole creature file in a gene pool, and `import` finds it.

/// A field that Framsticks shows and preserves.
pub(crate) const PROVENANCE_KEY: &str = "info_how_created";
/// What comes before the creature's JSON.
pub(crate) const PROVENANCE_MARK: &str = "Sphyl: ";
