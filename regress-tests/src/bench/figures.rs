//! Samples, and the Markdown table that sums them up.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, Serialize, Deserialize)]
pub(super) enum Side {
    Causeway,
    /// The Go bridge
    Go,
    /// No bridge: the provider driven alone, or OpenTofu for a whole command
    Floor,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Unit {
    Seconds,
    Bytes,
}

/// Something that is measured. Less is better.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Row {
    pub(super) label: String,
    unit: Unit,
    /// Whether the chart shows it.
    pub(super) is_headline: bool,
}

impl Row {
    pub(super) fn time(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            unit: Unit::Seconds,
            is_headline: false,
        }
    }

    pub(super) fn memory(label: impl Into<String>) -> Self {
        Self {
            unit: Unit::Bytes,
            ..Self::time(label)
        }
    }

    pub(super) fn headline(self, is_headline: bool) -> Self {
        Self { is_headline, ..self }
    }

    /// A sample in the unit that suits `typical`, and that unit.
    fn scaled(&self, sample: f64, typical: f64) -> (String, &str) {
        let (scale, name) = match self.unit {
            Unit::Bytes => (1.0 / f64::from(1 << 20), "MiB"),
            Unit::Seconds if typical < 1.0 => (1e3, "ms"),
            Unit::Seconds => (1.0, "s"),
        };
        (three_digits(sample * scale), name)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Figure {
    pub(super) row: Row,
    /// In ascending order.
    samples: BTreeMap<Side, Vec<f64>>,
}

impl Figure {
    pub(super) fn median(&self, side: Side) -> Option<f64> {
        let samples = self.samples.get(&side)?;
        Some((samples[samples.len() / 2] + samples[(samples.len() - 1) / 2]) / 2.0)
    }

    /// The Go bridge's median over Causeway's.
    pub(super) fn ratio(&self) -> Option<f64> {
        Some(self.median(Side::Go)? / self.median(Side::Causeway)?)
    }

    /// The median, with its unit.
    pub(super) fn typical(&self, side: Side) -> Option<String> {
        let (number, unit) = self.median(side).map(|median| self.row.scaled(median, median))?;
        Some(format!("{number} {unit}"))
    }

    fn cell(&self, side: Side) -> Option<String> {
        let (median, typical) = (self.median(side)?, self.typical(side)?);
        let [least, .., most] = self.samples[&side][..] else {
            return Some(typical);
        };
        Some(format!(
            "{typical} ({}–{})",
            self.row.scaled(least, median).0,
            self.row.scaled(most, median).0
        ))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Figures(pub(super) Vec<Figure>);

impl Figures {
    pub(super) const HEADING: &str =
        "| Measure | Causeway | Go bridge | Ratio | No bridge | Rounds |\n|---|---|---|---|---|---|\n";

    pub(super) fn add(&mut self, row: &Row, side: Side, sample: f64) {
        let at = self.0.iter().position(|figure| figure.row == *row).unwrap_or_else(|| {
            self.0.push(Figure {
                row: row.clone(),
                samples: BTreeMap::new(),
            });
            self.0.len() - 1
        });
        let samples = self.0[at].samples.entry(side).or_default();
        samples.push(sample);
        samples.sort_by(f64::total_cmp);
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|figure| {
            let cells = [
                Some(figure.row.label.clone()),
                figure.cell(Side::Causeway),
                figure.cell(Side::Go),
                figure.ratio().map(three_digits),
                figure.cell(Side::Floor),
                figure
                    .samples
                    .values()
                    .map(Vec::len)
                    .min()
                    .map(|rounds| rounds.to_string()),
            ];
            writeln!(f, "| {} |", cells.map(Option::unwrap_or_default).join(" | "))
        })
    }
}

pub(super) fn three_digits(number: f64) -> String {
    let decimals = (2.0 - number.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{number:.decimals$}")
}

#[test]
fn a_row_gives_medians_spread_and_ratio() {
    let (mut figures, row) = (Figures::default(), Row::time("wait"));
    [0.9, 0.5, 0.7, 0.6]
        .into_iter()
        .for_each(|sample| figures.add(&row, Side::Causeway, sample));
    [3.0, 2.0, 10.0]
        .into_iter()
        .for_each(|sample| figures.add(&row, Side::Go, sample));
    figures.add(&Row::memory("room"), Side::Floor, f64::from(3 << 19));
    let expected = "| wait | 650 ms (500–900) | 3.00 s (2.00–10.0) | 4.62 |  | 3 |\n\
                    | room |  |  |  | 1.50 MiB | 1 |\n";
    assert_eq!(figures.to_string(), expected);
}
