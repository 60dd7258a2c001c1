//! The characters that plain pdfLaTeX would misread or reject, and their commands.

/// The commands for text.
///
/// A bracket or a star could be taken for an argument of the line break before it.
const TEXT_COMMANDS: &[(char, &str)] = &[
    ('\\', r"\textbackslash{}"),
    ('~', r"\textasciitilde{}"),
    ('^', r"\textasciicircum{}"),
    ('<', r"\textless{}"),
    ('>', r"\textgreater{}"),
    ('|', r"\textbar{}"),
    ('[', r"{[}"),
    ('*', r"{*}"),
    ('"', r"\texttt{\char34}"),
];

/// The commands for mathematics.
const MATH_COMMANDS: &[(char, &str)] = &[
    ('≤', r"\le"),
    ('≥', r"\ge"),
    // The shorter `\to` breaks a legend of pgfplots.
    ('→', r"\rightarrow"),
    ('±', r"\pm"),
    ('·', r"\cdot"),
    ('−', r"-"),
    ('×', r"\times"),
    ('√', r"\surd"),
    ('≈', r"\approx"),
    ('⌊', r"\lfloor"),
    ('⌋', r"\rfloor"),
    ('⌈', r"\lceil"),
    ('⌉', r"\rceil"),
    ('α', r"\alpha"),
    ('β', r"\beta"),
    ('γ', r"\gamma"),
    ('δ', r"\delta"),
    ('ε', r"\varepsilon"),
    ('ζ', r"\zeta"),
    ('η', r"\eta"),
    ('θ', r"\theta"),
    ('ι', r"\iota"),
    ('κ', r"\kappa"),
    ('λ', r"\lambda"),
    ('μ', r"\mu"),
    ('\u{b5}', r"\mu"),
    ('ν', r"\nu"),
    ('ξ', r"\xi"),
    ('π', r"\pi"),
    ('ρ', r"\rho"),
    ('σ', r"\sigma"),
    ('τ', r"\tau"),
    ('υ', r"\upsilon"),
    ('φ', r"\varphi"),
    ('χ', r"\chi"),
    ('ψ', r"\psi"),
    ('ω', r"\omega"),
    ('Γ', r"\Gamma"),
    ('Δ', r"\Delta"),
    ('Θ', r"\Theta"),
    ('Λ', r"\Lambda"),
    ('Ξ', r"\Xi"),
    ('Π', r"\Pi"),
    ('Σ', r"\Sigma"),
    ('Φ', r"\Phi"),
    ('Ψ', r"\Psi"),
    ('Ω', r"\Omega"),
    ('ℓ', r"\ell"),
    ('∞', r"\infty"),
    ('↑', r"\uparrow"),
    ('↓', r"\downarrow"),
    ('½', r"\frac12"),
    ('≠', r"\neq"),
];

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
const SUBSCRIPTS: &str = "₀₁₂₃₄₅₆₇₈₉₋";

/// What each of those stands for.
const SCRIPT_MEANINGS: &str = "0123456789-";

/// The command for a character within text, if it needs one.
pub fn text_command(character: char) -> Option<&'static str> {
    look_up(TEXT_COMMANDS, character)
}

/// The command for a character that only mathematics has.
pub fn math_command(character: char) -> Option<&'static str> {
    look_up(MATH_COMMANDS, character)
}

fn look_up(commands: &[(char, &'static str)], character: char) -> Option<&'static str> {
    commands.iter().find(|&&(special, _)| special == character).map(|&(_, command)| command)
}

/// A character that is raised or lowered.
#[derive(Clone, Copy)]
pub struct Script {
    /// `^` or `_`.
    pub sign: char,
    pub meaning: char,
}

impl Script {
    pub fn of(character: char) -> Option<Self> {
        let among = |scripts: &str, sign: char| {
            let (_, meaning) = scripts.chars().zip(SCRIPT_MEANINGS.chars()).find(|&(script, _)| script == character)?;
            Some(Self { sign, meaning })
        };
        among(SUPERSCRIPTS, '^').or_else(|| among(SUBSCRIPTS, '_'))
    }
}
