//! Linear systems that are known only by their action: BiCGSTAB (van der Vorst 1992).

use rand::{Rng, SeedableRng};

use super::dot;

/// Rounds without a better residual after which the method starts afresh from the true one.
const PATIENCE: usize = 60;

/// Solves A·x = `target`, whose entries are positive or else zero in a row where A is the identity.
///
/// `apply` writes A·x, and returns false to give up. The result comes with its true residual, as the
/// greatest share of an entry of the target; the search ends when that is below `enough(x)`, or stops falling.
pub fn solve(
    target: &[f64],
    enough: impl Fn(&[f64]) -> f64,
    mut apply: impl FnMut(&[f64], &mut [f64]) -> bool,
) -> Option<(Vec<f64>, f64)> {
    let share = |residual: &[f64]| {
        residual.iter().zip(target).filter(|(_, b)| **b > 0.0).fold(0.0f64, |most, (r, b)| most.max(r.abs() / b))
    };
    let zeros = || vec![0.0; target.len()];
    let (mut x, mut r, mut p, mut v, mut t) = (zeros(), target.to_vec(), zeros(), zeros(), zeros());
    let mut best = (zeros(), share(target));
    // The usual shadow, the first residual, is nearly orthogonal to later ones when moves are rare.
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let mut failures = 0;
    while best.1 > enough(&best.0) && failures < 3 {
        let shadow: Vec<f64> = target.iter().map(|_| rng.next_u64() as i64 as f64 / 2f64.powi(63)).collect();
        p.copy_from_slice(&r);
        let (mut rho, mut least, mut idle) = (dot(&shadow, &r), f64::INFINITY, 0);
        while idle < PATIENCE {
            apply(&p, &mut v).then_some(())?;
            let alpha = rho / dot(&shadow, &v);
            if !alpha.is_finite() {
                break;
            }
            add(&mut x, alpha, &p);
            add(&mut r, -alpha, &v);
            apply(&r, &mut t).then_some(())?;
            let omega = dot(&t, &r) / dot(&t, &t);
            if !omega.is_normal() {
                break;
            }
            add(&mut x, omega, &r);
            add(&mut r, -omega, &t);
            let now = share(&r);
            if now <= enough(&x) / 2.0 {
                break;
            }
            (least, idle) = if now < least { (now, 0) } else { (least, idle + 1) };
            let next = dot(&shadow, &r);
            let beta = next / std::mem::replace(&mut rho, next) * (alpha / omega);
            p.iter_mut().zip(r.iter().zip(&v)).for_each(|(p, (r, v))| *p = r + beta * (*p - omega * v));
        }
        if !x.iter().all(|x| x.is_finite()) {
            x.copy_from_slice(&best.0);
        }
        apply(&x, &mut t).then_some(())?;
        r.iter_mut().zip(target.iter().zip(&t)).for_each(|(r, (b, t))| *r = b - t);
        let now = share(&r);
        failures = if now < best.1 / 2.0 { 0 } else { failures + 1 };
        if now < best.1 {
            best = (x.clone(), now);
        }
    }
    Some(best)
}

fn add(to: &mut [f64], factor: f64, from: &[f64]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to += factor * from);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A fair walk from i takes i·(n − i) steps to reach 0 or n.
    #[test]
    fn it_finds_the_length_of_a_gambler_s_game() {
        let target: Vec<f64> = (0..=40).map(|i| f64::from(i % 40 != 0)).collect();
        let apply = |x: &[f64], out: &mut [f64]| {
            (0..=40).for_each(|i| out[i] = x[i] - if i % 40 == 0 { 0.0 } else { (x[i - 1] + x[i + 1]) / 2.0 });
            true
        };
        let (x, residual) = solve(&target, |_| 1e-12, apply).unwrap();
        assert!(residual <= 1e-12);
        (0..=40)
            .for_each(|i| assert!((x[i] - (i * (40 - i)) as f64).abs() <= 1e-12 * (i * (40 - i)) as f64 * 1.1, "{i}"));
        assert!(solve(&target, |_| 1e-12, |_, _| false).is_none());
    }
}
