//! The markup languages that tables are written in, and how each is kept from interpreting a cell's text.

/// A way to write a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// Aligned columns.
    Terminal,
    /// A GitHub-style pipe table.
    Markdown,
    /// A `tabular` with the rules of the booktabs package.
    Latex,
}

impl Markup {
    /// Markup that shows `text` as it is, on one line.
    #[doc(hidden)]
    pub fn escape(self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for character in text.chars() {
            if character.is_control() {
                escaped.push(' ');
            } else if self.needs_backslash(character) {
                escaped.extend(['\\', character]);
            } else if let Some(command) = self.command_for(character) {
                escaped.push_str(command);
            } else {
                escaped.push(character);
            }
        }
        escaped
    }

    fn needs_backslash(self, character: char) -> bool {
        match self {
            Self::Terminal => false,
            Self::Markdown => {
                matches!(character, '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '$' | '~' | '#')
            }
            Self::Latex => matches!(character, '&' | '%' | '$' | '#' | '_' | '{' | '}'),
        }
    }

    /// The command that stands for a character, if the character cannot be written as it is.
    fn command_for(self, character: char) -> Option<&'static str> {
        if self != Self::Latex {
            return None;
        }
        LATEX_COMMANDS.iter().find(|&&(special, _)| special == character).map(|&(_, command)| command)
    }
}

/// The characters that plain pdfLaTeX would misread or reject, each with its command.
///
/// A bracket or a star could be taken for an argument of the line break before it.
const LATEX_COMMANDS: &[(char, &str)] = &[
    ('\\', r"\textbackslash{}"),
    ('~', r"\textasciitilde{}"),
    ('^', r"\textasciicircum{}"),
    ('<', r"\textless{}"),
    ('>', r"\textgreater{}"),
    ('|', r"\textbar{}"),
    ('[', "{[}"),
    ('*', "{*}"),
    ('≤', r"$\le$"),
    ('≥', r"$\ge$"),
    ('→', r"$\to$"),
    ('±', r"$\pm$"),
    ('·', r"$\cdot$"),
    ('−', "$-$"),
    ('²', "$^2$"),
    ('"', r"\texttt{\char34}"),
    ('×', r"$\times$"),
    ('³', "$^3$"),
    ('₂', "$_2$"),
    ('√', r"$\surd$"),
    ('≈', r"$\approx$"),
    ('⌊', r"$\lfloor$"),
    ('⌋', r"$\rfloor$"),
    ('⌈', r"$\lceil$"),
    ('⌉', r"$\rceil$"),
    ('α', r"$\alpha$"),
    ('β', r"$\beta$"),
    ('γ', r"$\gamma$"),
    ('δ', r"$\delta$"),
    ('ε', r"$\varepsilon$"),
    ('ζ', r"$\zeta$"),
    ('η', r"$\eta$"),
    ('θ', r"$\theta$"),
    ('ι', r"$\iota$"),
    ('κ', r"$\kappa$"),
    ('λ', r"$\lambda$"),
    ('μ', r"$\mu$"),
    ('\u{b5}', r"$\mu$"), // The micro sign.
    ('ν', r"$\nu$"),
    ('ξ', r"$\xi$"),
    ('π', r"$\pi$"),
    ('ρ', r"$\rho$"),
    ('σ', r"$\sigma$"),
    ('τ', r"$\tau$"),
    ('υ', r"$\upsilon$"),
    ('φ', r"$\varphi$"),
    ('χ', r"$\chi$"),
    ('ψ', r"$\psi$"),
    ('ω', r"$\omega$"),
    ('Γ', r"$\Gamma$"),
    ('Δ', r"$\Delta$"),
    ('Θ', r"$\Theta$"),
    ('Λ', r"$\Lambda$"),
    ('Ξ', r"$\Xi$"),
    ('Π', r"$\Pi$"),
    ('Σ', r"$\Sigma$"),
    ('Φ', r"$\Phi$"),
    ('Ψ', r"$\Psi$"),
    ('Ω', r"$\Omega$"),
    ('ℓ', r"$\ell$"),
    ('∞', r"$\infty$"),
];
