//! Temporal properties against their meaning, on every short lasso of a small graph.

use fastrand::Rng;

use super::check;
use crate::program::Folder;

const STATES: usize = 3;
/// The most states of a lasso that is tried. The formulas are small enough to fail on one this short, or on none.
const LENGTH: usize = 8;

/// A set of states, or of steps, as bits.
#[derive(Clone, Copy)]
struct Bits(u16);

impl Bits {
    fn has(self, member: usize) -> bool {
        self.0 >> member & 1 == 1
    }

    fn has_step(self, from: usize, to: usize) -> bool {
        from != to && self.has(from * STATES + to)
    }

    fn listed(self, count: usize) -> String {
        let members: Vec<_> = (0..count).filter(|&member| self.has(member)).map(|member| member.to_string()).collect();
        format!("{{{}}}", members.join(", "))
    }

    fn action(self) -> String {
        format!("Go({})", self.listed(STATES * STATES))
    }
}

enum Formula {
    In(Bits),
    Not(Box<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
    Both(Box<[Formula; 2]>),
    Either(Box<[Formula; 2]>),
    LeadsTo(Box<[Formula; 2]>),
    Often(Bits),
    Fair { strong: bool, steps: Bits },
}

/// A behaviour that goes through `states`, and then for ever from `back` to the end.
struct Lasso<'a> {
    states: &'a [usize],
    back: usize,
}

impl Lasso<'_> {
    fn future(&self, from: usize) -> std::ops::Range<usize> {
        from.min(self.back)..self.states.len()
    }

    fn often_takes(&self, steps: Bits) -> bool {
        let after = |at: usize| self.states[if at + 1 == self.states.len() { self.back } else { at + 1 }];
        self.future(self.back).any(|at| steps.has_step(self.states[at], after(at)))
    }
}

impl Formula {
    fn fairness(within: Bits, rng: &mut Rng) -> Formula {
        Formula::Fair { strong: rng.bool(), steps: Bits(within.0 & (rng.u16(..) | rng.u16(..))) }
    }

    /// A formula about steps comes only outside `[]` and `<>`, as in most specs.
    fn random(depth: u32, with_steps: bool, rng: &mut Rng) -> Formula {
        let inner = |with_steps, rng: &mut Rng| Formula::random(rng.u32(..depth), with_steps, rng);
        match if depth == 0 { 0 } else { rng.u8(1..if with_steps { 11 } else { 9 }) } {
            0 => Formula::In(Bits(rng.u16(1..7))),
            1 => Formula::Not(inner(with_steps, rng).into()),
            2 | 3 => Formula::Always(inner(false, rng).into()),
            4 | 5 => Formula::Eventually(inner(false, rng).into()),
            6 => Formula::Both([inner(with_steps, rng), inner(with_steps, rng)].into()),
            7 => Formula::Either([inner(with_steps, rng), inner(with_steps, rng)].into()),
            8 => Formula::LeadsTo([inner(false, rng), inner(false, rng)].into()),
            9 => Formula::Often(Bits(rng.u16(..))),
            _ => Formula::fairness(Bits(u16::MAX), rng),
        }
    }

    fn text(&self) -> String {
        let pair = |[left, right]: &[Formula; 2], operator| format!("({} {operator} {})", left.text(), right.text());
        match self {
            Formula::In(states) => format!("(x \\in {})", states.listed(STATES)),
            Formula::Not(inner) => format!("(~{})", inner.text()),
            Formula::Always(inner) => format!("([]{})", inner.text()),
            Formula::Eventually(inner) => format!("(<>{})", inner.text()),
            Formula::Both(parts) => pair(parts, "/\\"),
            Formula::Either(parts) => pair(parts, "\\/"),
            Formula::LeadsTo(parts) => pair(parts, "~>"),
            Formula::Often(steps) => format!("([]<><<{}>>_x)", steps.action()),
            Formula::Fair { strong, steps } => format!("{}F_x({})", if *strong { "S" } else { "W" }, steps.action()),
        }
    }

    fn holds(&self, lasso: &Lasso, at: usize) -> bool {
        let eventually = |formula: &Formula, at| lasso.future(at).any(|later| formula.holds(lasso, later));
        match self {
            Formula::In(states) => states.has(lasso.states[at]),
            Formula::Not(inner) => !inner.holds(lasso, at),
            Formula::Always(inner) => lasso.future(at).all(|later| inner.holds(lasso, later)),
            Formula::Eventually(inner) => eventually(inner, at),
            Formula::Both(parts) => parts.iter().all(|part| part.holds(lasso, at)),
            Formula::Either(parts) => parts.iter().any(|part| part.holds(lasso, at)),
            Formula::LeadsTo(parts) => {
                lasso.future(at).all(|at| !parts[0].holds(lasso, at) || eventually(&parts[1], at))
            }
            Formula::Often(steps) => lasso.often_takes(*steps),
            Formula::Fair { strong, steps } => {
                let is_enabled = |at: usize| (0..STATES).any(|to| steps.has_step(lasso.states[at], to));
                let mut cycle = lasso.future(lasso.back);
                lasso.often_takes(*steps) || !if *strong { cycle.any(is_enabled) } else { cycle.all(is_enabled) }
            }
        }
    }
}

/// Whether some lasso that begins with `path` and takes only these steps passes a test.
fn some_lasso(path: &mut Vec<usize>, next: Bits, test: &impl Fn(&Lasso) -> bool) -> bool {
    let last = path[path.len() - 1];
    let closes = |back: usize| back + 1 == path.len() || next.has_step(last, path[back]);
    if (0..path.len()).any(|back| closes(back) && test(&Lasso { states: path, back })) {
        return true;
    }
    (0..STATES).filter(|&to| next.has_step(last, to)).any(|to| {
        path.push(to);
        let found = path.len() <= LENGTH && some_lasso(path, next, test);
        path.pop();
        found
    })
}

#[test]
fn a_temporal_property_fails_just_when_a_lasso_breaks_it() {
    check(300, &["kept", "broken"], |rng, census| {
        let next = Bits(rng.u16(..) | rng.u16(..));
        let fairness: Vec<_> = (0..rng.usize(..4)).map(|_| Formula::fairness(next, rng)).collect();
        let property = Formula::random(rng.u32(1..=4), true, rng);
        let assumed: String = fairness.iter().map(|fair| format!(" /\\ {}", fair.text())).collect();
        let module = format!(
            "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\n\
             Go(steps) == \\E to \\in 0..{last} : x * {STATES} + to \\in steps /\\ x' = to\n\
             Spec == x = 0 /\\ [][{}]_x{assumed}\nProperty == {}\n====",
            next.action(),
            property.text(),
            last = STATES - 1,
        );
        let breaks = |lasso: &Lasso| !property.holds(lasso, 0) && fairness.iter().all(|fair| fair.holds(lasso, 0));
        let is_broken = some_lasso(&mut vec![0], next, &breaks);
        let folder = Folder::with(&[("M.tla", &module), ("M.cfg", "SPECIFICATION Spec PROPERTY Property")]);
        let run = folder.command("tlc -deadlock M").output().unwrap();
        let expected: &[i32] = if is_broken { &[12, 13] } else { &[0] };
        assert!(expected.contains(&run.status.code().unwrap()), "{run:?}\n{module}");
        census.note(if is_broken { "broken" } else { "kept" });
    });
}
