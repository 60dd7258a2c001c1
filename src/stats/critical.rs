//! Two-sided critical values: how many standard errors an interval must reach to miss with probability `alpha`.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The incomplete beta function behind Student's t fails for many degrees of freedom.
/// From this many on, Fisher's expansion takes over, and is good to six digits.
const MIN_FREEDOM_FOR_EXPANSION: f64 = 500.0;

/// The z for which a standard normal variate lies outside ±z with probability `alpha`.
pub fn normal_critical(alpha: f64) -> f64 {
    -Normal::standard().inverse_cdf(alpha / 2.0)
}

/// The t for which a variate of Student's distribution lies outside ±t with probability `alpha`.
pub fn student_critical(alpha: f64, degrees_of_freedom: f64) -> f64 {
    if degrees_of_freedom < MIN_FREEDOM_FOR_EXPANSION
        && let Ok(student) = StudentsT::new(0.0, 1.0, degrees_of_freedom)
    {
        return -student.inverse_cdf(alpha / 2.0);
    }
    fisher_expansion(normal_critical(alpha), degrees_of_freedom)
}

/// Fisher's expansion of Student's quantile about the normal quantile `z`, in powers of 1/ν for ν degrees of freedom.
fn fisher_expansion(z: f64, nu: f64) -> f64 {
    let z_squared = z * z;
    let first_order = (z_squared + 1.0) / (4.0 * nu);
    let second_order = (5.0 * z_squared * z_squared + 16.0 * z_squared + 3.0) / (96.0 * nu * nu);
    z * (1.0 + first_order + second_order)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::assert_near;

    #[test]
    fn critical_values_are_right_at_every_size() {
        assert_near(student_critical(0.05, 10.0), 2.228_138_852, 1e-8);
        assert_near(student_critical(0.001, 1000.0), 3.300_282_648, 1e-7);
        assert_near(student_critical(1e-7, 500.0), student_critical(1e-7, 499.999), 1e-5);
        for degrees_of_freedom in [1e7, 1e9, 1e15] {
            assert_near(student_critical(0.05, degrees_of_freedom), 1.959_964, 1e-6);
        }
    }
}
