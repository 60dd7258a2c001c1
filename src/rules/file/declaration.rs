//! The parameters and measures of a protocol file.

use std::sync::Arc;

use super::claims::claims;
use super::instance::{Compiled, Instance};
use super::long_run;
use crate::error::InputError;
use crate::expr::Scalar;
use crate::graph::Topology;
use crate::model::{
    Arguments, CORRUPTION, Choice, Derived, Description, Domain, Fallback, Measure, Number, Parameter, Point, Purpose,
    Value,
};
use crate::rules::daemon::{Daemon, SCHEDULE};
use crate::rules::language::{Expr, GraphConstant, Node, ParameterDefinition, Program, Word};
use crate::rules::scenario::{MAX_PROCESSES, Scenario};
use crate::rules::start::Start;
use crate::tokens;

pub(super) const TOPOLOGY: &str = "topology";
pub(super) const COUNT: &str = "count";
pub(super) const ROUNDS: &str = "rounds";

/// The most processes that are counted by their states. Their ordered pairs must fit in 64 bits.
const MAX_POPULATION: u64 = 1_000_000_000;

/// The option for one of a file's parameters.
pub(super) fn option_name(parameter: &str) -> String {
    parameter.replace('_', "-")
}

/// The declaration of a file, without its name. The error is a default or a claim that names no valid choice.
pub(super) fn describe(compiled: &Arc<Compiled>) -> Result<Description, InputError> {
    let program = &compiled.program;
    let summary = program.title.as_deref().unwrap_or("a protocol without a title");
    let max_size = if program.has_meetings { MAX_POPULATION } else { MAX_PROCESSES };
    let mut description = Description::new("", summary, Scenario::size_parameter(max_size));

    let parameters = &mut description.parameters;
    for parameter in Topology::parameters_for_rules() {
        let is_topology = parameter.name == TOPOLOGY;
        parameters.push(if is_topology { topology_parameter(program, parameter)? } else { parameter });
    }
    parameters.push(schedule_parameter(program)?);
    parameters.extend(program.parameters.iter().map(|definition| own_parameter(program, definition)));
    parameters.push(start_parameter(program)?);
    if !program.has_meetings {
        let counts = Domain::Choices(vec![Choice::new(ROUNDS, "the rounds too")]);
        let count = Parameter::new(COUNT, "what else is measured", counts).otherwise(Fallback::Absent);
        parameters.push(Parameter { purpose: Purpose::Trial, ..count });
    }
    // A file's own parameter of that name goes first.
    if program.parameters.iter().all(|definition| definition.name.text != CORRUPTION) {
        parameters.push(long_run::parameter());
    }
    parameters.push(Scenario::cap_parameter());

    description.source = Some(program.source.text.as_str().into());
    description.knows_its_rare_trials = false;
    description.measures = measures(program);
    description.measures.extend(long_run::measures());
    description.measures.extend(program.watches.iter().map(|watch| {
        Measure::watch(&watch.name.text, &format!("{} at the time T, with --at T", on_one_line(program, &watch.value)))
    }));
    description.derived = vec![
        Scenario::resolved_start_column(),
        Derived::text(
            "resolved_defaults",
            "the values of the defaults that depend on the graph or on other parameters",
        ),
    ];
    description.derived.extend(long_run::columns());
    description.claims = claims(compiled, &description)?;
    let compiled = compiled.clone();
    description.requirement = Some(Arc::new(move |point: &Point| {
        Topology::check_size(point)?;
        tokens::Start::check_room(point)?;
        Instance::of_constants(&compiled, point, None)?.check_requirements()
    }));
    Ok(description)
}

fn measures(program: &Program) -> Vec<Measure> {
    let moves = Measure::new("moves", "rules that fired, also where they changed nothing");
    if program.has_meetings {
        return vec![Measure::stabilization_time("meetings divided by N, until the configuration is stable"), moves];
    }
    vec![
        Measure::stabilization_time("steps, or continuous time, until the configuration is stable"),
        moves,
        Measure::new(ROUNDS, "rounds begun, with --count rounds; in one, each enabled process moves or is disabled"),
    ]
}

/// Gives a parameter the default that the file has `written`, or else the `usual` one.
fn with_default(
    program: &Program,
    parameter: Parameter,
    written: Option<&Word>,
    usual: &str,
) -> Result<Parameter, InputError> {
    let Some(Word { text, span }) = written else { return Ok(parameter.or(usual)) };
    if parameter.domain.path_in(text).is_some() {
        let problem = "a default cannot be a file, since the rules would not say all; give it with --topology, or list the links as edges:0-1/1-2";
        return Err(program.source.error(*span, problem));
    }
    let value = parameter.domain.parse(text).map_err(|problem| program.source.error(*span, problem))?;
    Ok(parameter.otherwise(Fallback::Value(value)))
}

fn topology_parameter(program: &Program, parameter: Parameter) -> Result<Parameter, InputError> {
    with_default(program, parameter, program.defaults.topology.as_ref(), "ring")
}

fn schedule_parameter(program: &Program) -> Result<Parameter, InputError> {
    let choices = Daemon::choices(program.has_meetings);
    let usual = choices[0].name.clone();
    let parameter = Parameter::new(SCHEDULE, "who moves in a step", Domain::Choices(choices));
    with_default(program, parameter, program.defaults.schedule.as_ref(), &usual)
}

fn start_parameter(program: &Program) -> Result<Parameter, InputError> {
    let mut choices = vec![Start::random_choice()];
    for start in &program.starts {
        choices.push(Choice::new(&start.name.text, "a start that the rules define"));
    }
    choices.extend([
        Start::worst_choice(),
        Choice::new("best", "the start with the least mean time"),
        Choice::new("corrupt", "a stable configuration in which K random processes get uniform states")
            .titled("corrupted processes K")
            .with(Arguments::Counts("K")),
        Start::states_choice("0/2/1", "these values, from process 0 on, with + between those of one process"),
    ]);
    let parameter = Start::parameter(choices);
    with_default(program, parameter, program.defaults.start.as_ref(), "random")
}

/// A default that is a number, or `n`, is declared as that. Any other is worked out at each point.
fn own_parameter(program: &Program, definition: &ParameterDefinition) -> Parameter {
    let name = option_name(&definition.name.text);
    let fallback = match definition.default.node {
        Node::Graph(GraphConstant::Size) => Fallback::Size,
        _ => literal(&definition.default).map_or(Fallback::Absent, |number| Fallback::Value(Value::Number(number))),
    };
    let mut help = "a parameter of the rules".to_owned();
    if fallback == Fallback::Absent {
        help += &format!(", by default {}", on_one_line(program, &definition.default));
    }
    Parameter::new(&name, &help, Domain::Any).otherwise(fallback)
}

fn on_one_line(program: &Program, expr: &Expr) -> String {
    program.source.at(expr.span).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The value of plain arithmetic on numbers, such as `1/2`, if it is exact.
fn literal(expr: &Expr) -> Option<Number> {
    fn value(expr: &Expr) -> Option<Scalar> {
        match &expr.node {
            Node::Constant(constant) => Some(*constant),
            Node::Function(function, argument) => function.apply(value(argument)?).ok(),
            Node::Operator(operator, left, right) => operator.apply(value(left)?, value(right)?).ok(),
            _ => None,
        }
    }
    Number::from_scalar(value(expr)?)
}
