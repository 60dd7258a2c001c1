//! Linear least squares for a handful of columns, by modified Gram-Schmidt.
//!
//! The matrix of the columns is factored as Q·R, where Q has orthonormal columns and R is upper triangular.
//! The coefficients are then R⁻¹·Qᵀ·target, and their covariance is R⁻¹·R⁻ᵀ.

use super::dot;

/// A column depends on the earlier ones if no more than this share of its length lies outside their span.
const DEPENDENCE_TOLERANCE: f64 = 1e-11;

/// The combination of the columns that comes nearest to the target.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The coefficient of each column.
    pub coefficients: Vec<f64>,
    /// The standard error of each coefficient, if every row has unit variance.
    pub std_errors: Vec<f64>,
    /// The sum of the squared residuals.
    pub residual_sum_of_squares: f64,
}

/// Fits a combination of the `columns` to the `target`. There is no solution if a column depends on the others.
pub fn solve(columns: Vec<Vec<f64>>, mut target: Vec<f64>) -> Option<Solution> {
    let mut factors = Factors::default();
    for column in columns {
        factors.add_column(column)?;
    }
    let projections = factors.project_out(&mut target);
    let mut coefficients = Vec::new();
    let mut std_errors = Vec::new();
    for i in 0..projections.len() {
        let row = factors.inverse_row(i);
        coefficients.push(dot(&row, &projections[i..]));
        std_errors.push(norm(&row));
    }
    Some(Solution { coefficients, std_errors, residual_sum_of_squares: dot(&target, &target) })
}

/// Q and R⁻¹ for the columns so far.
#[derive(Default)]
struct Factors {
    /// The columns of Q.
    basis: Vec<Vec<f64>>,
    /// The columns of R⁻¹, down to the diagonal. Column j writes basis vector j in terms of the first j + 1 columns.
    inverse: Vec<Vec<f64>>,
}

impl Factors {
    /// Extends the factors by one column, unless it depends on the earlier ones.
    fn add_column(&mut self, mut column: Vec<f64>) -> Option<()> {
        let length = norm(&column);
        let projections = self.project_out(&mut column);
        let remainder = norm(&column);
        if !remainder.is_finite() || remainder <= DEPENDENCE_TOLERANCE * length {
            return None;
        }
        let earlier = projections.len();
        let mut inverse_column = Vec::new();
        for i in 0..earlier {
            let entry: f64 = (i..earlier).map(|j| -projections[j] * self.inverse[j][i]).sum();
            inverse_column.push(entry / remainder);
        }
        inverse_column.push(1.0 / remainder);
        self.inverse.push(inverse_column);
        self.basis.push(column.iter().map(|x| x / remainder).collect());
        Some(())
    }

    /// Subtracts from `vector` its projection on each basis vector, and returns the signed lengths of those.
    fn project_out(&self, vector: &mut [f64]) -> Vec<f64> {
        let mut projections = Vec::new();
        for unit in &self.basis {
            let projection = dot(unit, vector);
            for (x, u) in vector.iter_mut().zip(unit) {
                *x -= projection * u;
            }
            projections.push(projection);
        }
        projections
    }

    /// Row `i` of R⁻¹, from the diagonal on.
    fn inverse_row(&self, i: usize) -> Vec<f64> {
        self.inverse[i..].iter().map(|column| column[i]).collect()
    }
}

fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(got: f64, expected: f64) {
        assert!((got - expected).abs() < 1e-12, "{got} is not {expected}");
    }

    #[test]
    fn a_straight_line_has_the_textbook_errors() {
        let fit = solve(vec![vec![1.0; 4], vec![0.0, 1.0, 2.0, 3.0]], vec![1.0, 3.0, 4.0, 8.0]).unwrap();
        assert_close(fit.coefficients[0], 0.7);
        assert_close(fit.coefficients[1], 2.2);
        assert_close(fit.std_errors[0], 0.7f64.sqrt());
        assert_close(fit.std_errors[1], 0.2f64.sqrt());
        assert_close(fit.residual_sum_of_squares, 1.8);
    }

    #[test]
    fn dependent_columns_have_no_solution() {
        assert!(solve(vec![vec![1.0, 2.0, 3.0], vec![2.0, 4.0, 6.0]], vec![1.0; 3]).is_none());
    }
}
