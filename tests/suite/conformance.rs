//! What every registered protocol must do.

use selfstab::model::{Description, Domain};
use selfstab::protocols::registry;
use selfstab::report::Markup;
use selfstab::report::table::display::published;
use selfstab::sampler::Sampler;
use selfstab::sweep::{Evidence, Job};

use crate::support::{ALARM, jobs, selfstab, selfstab_in, small_sweeps};

fn for_each_protocol(check: impl Fn(&Description)) {
    registry().entries().iter().for_each(|entry| check(&entry.description));
}

#[test]
fn any_thread_count_gives_the_same_bytes() {
    for_each_protocol(|protocol| {
        for sweep in small_sweeps(protocol) {
            let [one, three] = [1, 3].map(|threads| selfstab(&format!("run {sweep} --format csv --threads {threads}")));
            assert_eq!(one.status, 0, "{sweep}: {}", one.stderr);
            assert!(one.stdout == three.stdout, "{sweep}");
        }
    });
}

/// About 200 intervals, each of which misses once in a million.
#[test]
fn tuned_and_plain_samples_agree_with_the_exact_values() {
    let compared = std::cell::Cell::new(0);
    for_each_protocol(|protocol| {
        for work in jobs(&small_sweeps(protocol)[0]) {
            let facts = work.metadata(Sampler::default().cancel).unwrap();
            for kernel in [work.model.tuned(), work.model.plain()].iter().filter(|_| !facts.exact.is_empty()) {
                let tallies = crate::support::sample(&work, &**kernel, 20_000);
                for row in facts.rows(&work.point, &work.sampling, Some(&tallies)) {
                    let (Some(exact), Some(interval)) = (row.exact, row.interval_at(ALARM)) else { continue };
                    let slack =
                        exact.error + if let Evidence::Certain(value) = row.evidence { 1e-8 * value } else { 0.0 };
                    let covered = interval.low - slack..=interval.high.unwrap_or(f64::INFINITY) + slack;
                    assert!(
                        covered.contains(&exact.value),
                        "{} of {}: {interval:?} misses {exact:?}",
                        row.measure,
                        row.point
                    );
                    compared.set(compared.get() + 1);
                }
            }
        }
    });
    assert!(compared.get() >= 40, "{}", compared.get());
}

#[test]
fn every_parameter_refuses_bad_values_by_name() {
    for_each_protocol(|protocol| {
        for parameter in &protocol.parameters {
            let beyond = if let Domain::Whole { most, .. } = parameter.domain {
                (u128::from(most) + 1).to_string()
            } else {
                "1e30".to_owned()
            };
            for value in ["-1", "nonsense", "1/0", "", &beyond] {
                let command = format!("{} --n 5 --{} {value}", protocol.name, parameter.name);
                let refusal =
                    Job::parse(&registry(), &command).err().unwrap_or_else(|| panic!("{command} is accepted"));
                assert_eq!(refusal.name(), Some(parameter.name.as_str()), "{command}: {refusal}");
            }
        }
    });
}

#[test]
fn its_claims_can_be_set_in_latex() {
    for_each_protocol(|protocol| {
        for claim in &protocol.claims {
            let text = Markup::Latex.escape(&format!("{} {}", published(claim), claim.statement));
            assert!(text.chars().all(|c| c <= 'ſ' || c == '–'), "{text}");
        }
    });
}

#[test]
fn its_help_has_its_own_parameters_alone() {
    for_each_protocol(|protocol| {
        let help = selfstab(&format!("run {} --help", protocol.name)).stdout;
        let section = help.split("Parameters:").nth(1).unwrap().split("Every parameter").next().unwrap();
        assert_eq!(section.matches("<VALUES>").count(), protocol.parameters.len(), "{help}");
    });
}

#[test]
fn every_form_of_trace_shows_a_trial() {
    let folder = tempfile::tempdir().unwrap();
    for_each_protocol(|protocol| {
        for work in small_sweeps(protocol).iter().flat_map(|sweep| jobs(sweep)) {
            let trace =
                |options: &str| selfstab_in(folder.path(), &format!("trace {} --trial 1 {options}", work.point));
            let text = trace("").stdout;
            assert!(
                text.lines().count() > 3 && text.lines().last().unwrap().starts_with("It "),
                "{}: {text}",
                work.point
            );
            assert_eq!([trace("--out a.svg").status, trace("--out a.html").status], [0, 0], "{}", work.point);
        }
    });
}
