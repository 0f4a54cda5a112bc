//! RoboGen's body files.

use std::fmt;
use std::str::FromStr;

use crate::{Body, BodyError, ModuleHandle, Part};

/// Each part's letter and name, with parameters that say how many it takes.
const PARTS: [(char, &str, Part); 18] = [
    ('E', "CoreComponent", Part::Core),
    ('N', "CoreComponentNoIMU", Part::CoreNoImu),
    ('F', "FixedBrick", Part::FixedBrick),
    ('B', "ParametricJoint", Part::ParametricJoint { length: 0.0, tilt: 0.0, rotation: 0.0 }),
    ('J', "ActiveWheel", Part::ActiveWheel { radius: 0.0 }),
    ('G', "ActiveWheg", Part::ActiveWheg { radius: 0.0 }),
    ('W', "PassiveWheel", Part::PassiveWheel { radius: 0.0 }),
    ('I', "ActiveHinge", Part::ActiveHinge),
    ('H', "PassiveHinge", Part::PassiveHinge),
    ('R', "Rotator", Part::Rotator),
    ('D', "IrSensor", Part::IrSensor),
    ('L', "LightSensor", Part::LightSensor),
    ('Y', "SensorMorphology", Part::SensorMorphology),
    ('Z', "ColorSensor", Part::ColorSensor),
    ('A', "TargetAreaDetector", Part::TargetAreaDetector),
    ('K', "ActiveCardan", Part::ActiveCardan),
    ('C', "PassiveCardan", Part::PassiveCardan),
    ('T', "TouchSensor", Part::TouchSensor),
];

const NEURON_TYPES: [&str; 5] = ["simple", "sigmoid", "logistic", "ctrnn_sigmoid", "oscillator"];

/// A body, with the lines that describe RoboGen's own recurrent network.
///
/// Parse it from text and print it back. Line ends, a byte-order mark, spacing, blank lines and the
/// letter case of types do not matter, and depth may be marked by tabs or by any fixed number of spaces.
///
/// ```
/// use robogen_model::BodyFile;
///
/// let file: BodyFile = "0 E core 0\n  0 J west 0 0.04\n  1 activewheel east 0 0.04".parse()?;
/// assert_eq!(file.to_string(), "0 CoreComponent core 0\n\t0 ActiveWheel west 0 0.04\n\t1 ActiveWheel east 0 0.04\n");
/// # Ok::<(), robogen_model::BodyFileError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BodyFile {
    /// Its parts.
    pub body: Body,
    /// The lines of its hidden neurons, its weights and its neuron parameters, which nothing here uses.
    pub network: [Vec<String>; 3],
}

/// What is wrong with a body file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct BodyFileError {
    /// Counted from 1.
    pub line: usize,
    /// The cause.
    pub fault: LineFault,
}

/// What is wrong with a line of a body file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum LineFault {
    #[error("there are no parts")]
    Empty,
    #[error(
        "expected a part, as `slot type id orientation [parameters]`, or a line of RoboGen's network"
    )]
    Unreadable,
    #[error(
        "this is a robot in JSON, as RoboGen's evolver writes it; turn it into a body file with RoboGen's json_converter.py"
    )]
    Json,
    #[error("unknown type of part {name:?}; the types are {}", PARTS.map(|entry| entry.1).join(", "))]
    UnknownPart { name: String },
    #[error("the {what} {text:?} is not a {kind}")]
    NotANumber { what: &'static str, text: String, kind: &'static str },
    #[error("{part} takes {expected} parameters after its orientation, but has {found}")]
    WrongParameters { part: &'static str, expected: usize, found: usize },
    #[error(
        "its indentation is not a whole number of the first indented line's; use only tabs, or a fixed number of spaces"
    )]
    UnevenIndentation,
    #[error("it is indented more than one level deeper than the part before it")]
    IndentationJump,
    #[error("it is not indented, but a body has only one root")]
    SecondRoot,
    #[error(transparent)]
    Body(#[from] BodyError),
}

impl Part {
    /// Its type, as a body file writes it.
    pub fn name(self) -> &'static str {
        let is_same_kind = |part| std::mem::discriminant(part) == std::mem::discriminant(&self);
        PARTS.iter().find(|entry| is_same_kind(&entry.2)).map_or("", |entry| entry.1)
    }
}

fn parameters(part: &mut Part) -> Vec<&mut f64> {
    match part {
        Part::ParametricJoint { length, tilt, rotation } => vec![length, tilt, rotation],
        Part::ActiveWheel { radius }
        | Part::ActiveWheg { radius }
        | Part::PassiveWheel { radius } => vec![radius],
        _ => Vec::new(),
    }
}

fn number<T: FromStr>(what: &'static str, kind: &'static str, text: &str) -> Result<T, LineFault> {
    text.parse().map_err(|_| LineFault::NotANumber {
        what,
        text: text.chars().take(40).collect(),
        kind,
    })
}

fn find_part(name: &str) -> Option<(&'static str, Part)> {
    let is_named = |&&(letter, known, _): &&(char, &str, Part)| {
        name.eq_ignore_ascii_case(known)
            || name.eq_ignore_ascii_case(letter.encode_utf8(&mut [0; 4]))
    };
    PARTS.iter().find(is_named).map(|&(_, name, part)| (name, part))
}

/// Which section of the network a line belongs to. The lines' shapes tell, so blank lines need not.
fn network_section(fields: &[&str]) -> Option<usize> {
    let is_index = |text: &&str| text.parse::<u32>().is_ok();
    let is_number = |text: &&str| text.parse::<f64>().is_ok();
    let is_type = |text: &&str| NEURON_TYPES.iter().any(|known| text.eq_ignore_ascii_case(known));
    match fields {
        [_, kind] if is_type(kind) => Some(0),
        [_, io, bias] if is_index(io) && is_number(bias) => Some(2),
        [_, io, kind, rest @ ..] if is_index(io) && is_type(kind) && rest.iter().all(is_number) => {
            Some(2)
        }
        [_, from, _, to, weight] if is_index(from) && is_index(to) && is_number(weight) => Some(1),
        _ => None,
    }
}

/// The parts so far.
#[derive(Default)]
struct Tree<'a> {
    body: Option<Body>,
    /// The last part, and its ancestors before it.
    path: Vec<ModuleHandle>,
    /// The root's indentation, and that of one level.
    margin: &'a str,
    level: &'a str,
}

impl<'a> Tree<'a> {
    fn add(&mut self, indentation: &'a str, fields: &[&str]) -> Result<(), LineFault> {
        let [slot, name, id, orientation, texts @ ..] = fields else {
            return Err(LineFault::Unreadable);
        };
        let slot = number("slot", "whole number", slot)?;
        let (name, mut part) = find_part(name)
            .ok_or_else(|| LineFault::UnknownPart { name: name.chars().take(40).collect() })?;
        let orientation = number("orientation", "whole number from 0 to 3", orientation)?;
        let parameters = parameters(&mut part);
        if parameters.len() != texts.len() {
            return Err(LineFault::WrongParameters {
                part: name,
                expected: parameters.len(),
                found: texts.len(),
            });
        }
        for (parameter, text) in parameters.into_iter().zip(texts) {
            *parameter = number("parameter", "number", text)?;
        }
        let Some(body) = &mut self.body else {
            (self.body, self.path, self.margin) =
                (Some(Body::new(id, part, orientation)?), vec![ModuleHandle::ROOT], indentation);
            return Ok(());
        };
        let indentation = indentation
            .strip_prefix(self.margin)
            .filter(|rest| !rest.is_empty())
            .ok_or(LineFault::SecondRoot)?;
        if self.level.is_empty() {
            self.level = if indentation.starts_with('\t') { "\t" } else { indentation };
        }
        let depth = indentation.len() / self.level.len();
        if indentation != self.level.repeat(depth) {
            return Err(LineFault::UnevenIndentation);
        }
        let parent = *self.path.get(depth - 1).ok_or(LineFault::IndentationJump)?;
        self.path.truncate(depth);
        self.path.push(body.attach(parent, slot, id, part, orientation)?);
        Ok(())
    }
}

impl FromStr for BodyFile {
    type Err = BodyFileError;

    fn from_str(text: &str) -> Result<Self, BodyFileError> {
        let mut tree = Tree::default();
        let mut network = <[Vec<String>; 3]>::default();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (line, text) in (1..).zip(text.split(['\n', '\r'])) {
            let fields = Vec::from_iter(text.split_whitespace());
            if fields.first().is_none_or(|first| first.starts_with('#')) {
                continue;
            }
            if tree.body.is_none() && fields[0].starts_with('{') {
                return Err(BodyFileError { line, fault: LineFault::Json });
            }
            match network_section(&fields) {
                Some(section) => network[section].push(fields.join(" ")),
                None => tree
                    .add(&text[..text.len() - text.trim_start().len()], &fields)
                    .map_err(|fault| BodyFileError { line, fault })?,
            }
        }
        Ok(Self {
            body: tree.body.ok_or(BodyFileError { line: 1, fault: LineFault::Empty })?,
            network,
        })
    }
}

impl From<Body> for BodyFile {
    fn from(body: Body) -> Self {
        Self { body, network: Default::default() }
    }
}

impl fmt::Display for BodyFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let modules = self.body.modules();
        let mut waiting = vec![(ModuleHandle::ROOT, 0)];
        while let Some((handle, depth)) = waiting.pop() {
            let module = &modules[handle.0];
            let mut part = modules[handle.0].part;
            let name = part.name();
            write!(
                f,
                "{}{} {name} {} {}",
                "\t".repeat(depth),
                module.parent.map_or(0, |(_, slot)| slot),
                module.id,
                module.orientation
            )?;
            parameters(&mut part)
                .into_iter()
                .try_for_each(|parameter| write!(f, " {parameter}"))?;
            writeln!(f)?;
            let children = (0..modules.len())
                .rev()
                .filter(|&other| modules[other].parent.is_some_and(|(parent, _)| parent == handle));
            waiting.extend(children.map(|child| (ModuleHandle(child), depth + 1)));
        }
        let sections =
            self.network.iter().rposition(|lines| !lines.is_empty()).map_or(0, |last| last + 1);
        self.network[..sections].iter().try_for_each(|lines| {
            writeln!(f).and_then(|()| lines.iter().try_for_each(|line| writeln!(f, "{line}")))
        })
    }
}
