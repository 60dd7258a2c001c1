//! Linear least squares for a handful of columns.

use super::dot;

/// The coefficients that bring a combination of the columns nearest to the target.
#[derive(Clone, Debug)]
pub struct Solution {
    pub coefficients: Vec<f64>,
    /// The standard error of each coefficient, if every row has unit variance.
    pub std_errors: Vec<f64>,
    /// The sum of the squared residuals.
    pub misfit: f64,
}

/// Removes from `column` its parts along the orthonormal `basis`, and returns their sizes.
fn project_out(basis: &[Vec<f64>], column: &mut [f64]) -> Vec<f64> {
    let remove = |unit: &Vec<f64>| {
        let part = dot(unit, column);
        column.iter_mut().zip(unit).for_each(|(x, u)| *x -= part * u);
        part
    };
    basis.iter().map(remove).collect()
}

/// Solves by modified Gram-Schmidt. There is no solution if a column depends on the others.
pub fn solve(columns: Vec<Vec<f64>>, mut target: Vec<f64>) -> Option<Solution> {
    let mut basis: Vec<Vec<f64>> = Vec::new();
    // Entry j writes the j-th basis vector as a combination of the first j + 1 columns.
    let mut recipes: Vec<Vec<f64>> = Vec::new();
    for mut column in columns {
        let length = dot(&column, &column).sqrt();
        let parts = project_out(&basis, &mut column);
        let rest = dot(&column, &column).sqrt();
        if !rest.is_finite() || rest <= 1e-11 * length {
            return None;
        }
        let earlier = |i: usize| (i..parts.len()).map(|j| -parts[j] * recipes[j][i]).sum::<f64>();
        recipes.push((0..parts.len()).map(earlier).chain([1.0]).map(|x| x / rest).collect());
        basis.push(column.iter().map(|x| x / rest).collect());
    }
    let parts = project_out(&basis, &mut target);
    let row = |i: usize| recipes[i..].iter().map(|recipe| recipe[i]).collect::<Vec<_>>();
    let rows: Vec<_> = (0..basis.len()).map(row).collect();
    Some(Solution {
        coefficients: rows.iter().enumerate().map(|(i, row)| dot(row, &parts[i..])).collect(),
        std_errors: rows.iter().map(|row| dot(row, row).sqrt()).collect(),
        misfit: dot(&target, &target),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_straight_line_has_the_textbook_errors() {
        let fit = solve(vec![vec![1.0; 4], vec![0.0, 1.0, 2.0, 3.0]], vec![1.0, 3.0, 4.0, 8.0]).unwrap();
        let got = [fit.coefficients[0], fit.coefficients[1], fit.std_errors[0], fit.std_errors[1], fit.misfit];
        for (got, expected) in got.into_iter().zip([0.7, 2.2, 0.7f64.sqrt(), 0.2f64.sqrt(), 1.8]) {
            assert!((got - expected).abs() < 1e-12, "{got} is not {expected}");
        }
    }

    #[test]
    fn dependent_columns_have_no_solution() {
        assert!(solve(vec![vec![1.0, 2.0, 3.0], vec![2.0, 4.0, 6.0]], vec![1.0; 3]).is_none());
    }
}
