//! Finding what a misspelt name was meant to be.

/// Comparing takes quadratic time, and nobody types a name this long.
const LONGEST: usize = 200;

/// The candidate that `name` is most likely a slip for, if any is close. Letter case counts least.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST {
        return None;
    }
    let lowered = name.to_lowercase();
    let allowed = (name.chars().count() + 1) / 3;
    candidates
        .filter(|candidate| *candidate != name && candidate.len() <= LONGEST)
        .map(|candidate| (strsim::osa_distance(&lowered, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, candidate)| (distance, strsim::osa_distance(name, candidate), candidate))
        .map(|(_, candidate)| candidate)
}
