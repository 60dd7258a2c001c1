//! Growth laws and their lower-order terms.

use std::fmt::{self, Display};

/// A function of the size N.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    /// N to a power.
    Power(f64),
    /// ln N.
    Log,
    /// N ln N.
    NLog,
}

impl Term {
    /// Its value at size `n`.
    pub fn at(self, n: f64) -> f64 {
        match self {
            Self::Power(exponent) => libm::pow(n, exponent),
            Self::Log => libm::log(n),
            Self::NLog => n * libm::log(n),
        }
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Power(-1.0) => f.write_str("1/N"),
            Self::Power(0.0) => f.write_str("1"),
            Self::Power(1.0) => f.write_str("N"),
            Self::Power(2.0) => f.write_str("N²"),
            Self::Power(exponent) => write!(f, "N^{exponent:.4}"),
            Self::Log => f.write_str("log N"),
            Self::NLog => f.write_str("N log N"),
        }
    }
}

/// How a mean grows with the size N. Logarithms are natural.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Law {
    /// a + b/N
    Bounded,
    /// a·log N + b
    Log,
    /// a·N + b
    Linear,
    /// a·N log N + b·N
    NLog,
    /// a·N² + b
    Square,
}

impl Law {
    /// Every law, from the slowest to the fastest.
    pub const ALL: [Self; 5] = [Self::Bounded, Self::Log, Self::Linear, Self::NLog, Self::Square];

    /// How study files and tables spell it.
    pub fn name(self) -> &'static str {
        ["1", "log n", "n", "n log n", "n^2"][self as usize]
    }

    /// The law that `text` spells, in any case and spacing. The error gives the remedy.
    pub fn parse(text: &str) -> Result<Self, String> {
        let plain = |text: &str| {
            text.to_lowercase().replace('²', "^2").replace("**", "^").replace([' ', '*', '·', '(', ')'], "")
        };
        let known = Self::ALL.into_iter().find(|law| plain(law.name()) == plain(text));
        known.ok_or_else(|| format!("there is no such law; use one of {}", Self::ALL.map(Self::name).join(", ")))
    }

    /// The term that dominates at large N.
    pub fn leading(self) -> Term {
        [Term::Power(0.0), Term::Log, Term::Power(1.0), Term::NLog, Term::Power(2.0)][self as usize]
    }

    fn correction(self) -> Term {
        Term::Power([-1.0, 0.0, 0.0, 1.0, 0.0][self as usize])
    }
}

/// A law with the lower-order terms that a fit must allow for.
#[derive(Clone, Debug, PartialEq)]
pub struct Growth {
    /// The law.
    pub law: Law,
    /// The lower-order terms.
    pub corrections: Vec<Term>,
    /// The corrections get a coefficient for each value of N modulo this.
    pub period: u64,
}

impl Growth {
    /// The same with one more correction, a power of N below the last.
    #[must_use]
    pub fn with_next_term(&self) -> Self {
        let next = if let Some(&Term::Power(exponent)) = self.corrections.last() { exponent - 1.0 } else { 0.0 };
        Self { corrections: self.corrections.iter().copied().chain([Term::Power(next)]).collect(), ..*self }
    }
}

impl From<Law> for Growth {
    fn from(law: Law) -> Self {
        Self { law, corrections: vec![law.correction()], period: 1 }
    }
}
