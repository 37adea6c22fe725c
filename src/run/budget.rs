//! Amounts of training, as people write them: `64M` steps, or `90s`.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};

use crate::error::{Error, Result};

const SUFFIXES: [(char, f64); 4] = [('T', 1e12), ('G', 1e9), ('M', 1e6), ('k', 1e3)];

/// A number of steps. A step is one living snake sensing, thinking and moving once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub struct Steps(pub u64);

impl Steps {
    pub(super) const MAX: Self = Self(1_000_000_000_000_000_000);
}

impl FromStr for Steps {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        match parse_scaled(text).map(f64::round) {
            Some(steps) if (1.0..=Self::MAX.0 as f64).contains(&steps) => Ok(Self(steps as u64)),
            _ => Err(Error::Invalid(format!(
                "expected from 1 to 1e18 steps, such as 500000, 64M or 1.5G, but found `{text}`"
            ))),
        }
    }
}

/// Reads a number that may end in `k`, `M`, `G` or `T`, as powers of 1,000.
fn parse_scaled(text: &str) -> Option<f64> {
    let suffixed = SUFFIXES.iter().find_map(|&(suffix, scale)| {
        Some((text.strip_suffix(|last: char| last.eq_ignore_ascii_case(&suffix))?, scale))
    });
    let (number, scale) = suffixed.unwrap_or((text, 1.0));
    number.replace('_', "").trim().parse::<f64>().ok().map(|number| number * scale)
}

/// Reads a count of snakes or episodes, such as `500`, `4k` or `1.5M`.
pub fn parse_count(text: &str) -> Result<usize> {
    match parse_scaled(text.trim()) {
        // Decimal fractions are not exact.
        Some(count) if count >= 0.0 && (count - count.round()).abs() < 1e-6 => {
            Ok(count.round() as usize)
        }
        _ => Err(Error::Invalid(format!(
            "expected a whole number, such as 500 or 4k, but found `{text}`"
        ))),
    }
}

pub(super) fn deserialize_count<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<usize>, D::Error> {
    let written = Option::<Written>::deserialize(deserializer)?;
    written
        .map(|count| parse_count(&count.into_text()))
        .transpose()
        .map_err(serde::de::Error::custom)
}

/// Rounded to three figures.
impl fmt::Display for Steps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.0 as f64;
        let Some((suffix, scale)) =
            SUFFIXES.into_iter().find(|&(_, scale)| steps >= 0.9995 * scale)
        else {
            return write!(f, "{steps}");
        };
        let decimals = usize::from(steps / scale < 99.95) + usize::from(steps / scale < 9.995);
        write!(f, "{:.decimals$}{suffix}", steps / scale)
    }
}

/// How long one invocation may train.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "String")]
pub struct TimeLimit(pub Duration);

/// A bare number is seconds.
impl FromStr for TimeLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // To the parser that is a month, which nobody means here.
        if text.contains('M') {
            let problem =
                format!("`{text}` is ambiguous: write minutes as 5m, and give steps as `steps`");
            return Err(Error::Invalid(problem));
        }
        let time = match text.trim().parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => humantime::parse_duration(text).ok(),
        };
        time.filter(|time| !time.is_zero()).map(Self).ok_or_else(|| {
            Error::Invalid(format!(
                "expected a time above zero, such as 90s, 10m or 1h30m, but found `{text}`"
            ))
        })
    }
}

impl fmt::Display for TimeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

impl From<TimeLimit> for String {
    fn from(time: TimeLimit) -> Self {
        time.to_string()
    }
}

/// A budget in a config file.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or a string such as \"64M\" or \"90s\"")]
enum Written {
    Number(f64),
    Text(String),
}

impl Written {
    fn into_text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text,
        }
    }
}

impl TryFrom<Written> for Steps {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        written.into_text().parse()
    }
}

impl TryFrom<Written> for TimeLimit {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        written.into_text().parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_read_with_suffixes() {
        for (text, steps) in [
            ("7", 7),
            ("64M", 64_000_000),
            ("1.5g", 1_500_000_000),
            ("10_000", 10_000),
            ("2e3k", 2_000_000),
        ] {
            assert_eq!(text.parse::<Steps>().unwrap(), Steps(steps));
        }
        for text in ["", "M", "0", "-5", "nan", "inf", "1e19", "5 apples", "1,000"] {
            assert!(text.parse::<Steps>().is_err(), "{text}");
        }
    }

    #[test]
    fn counts_are_whole() {
        let counts = ["0", "4k", "1.1K", "1_000", "1M"].map(|text| parse_count(text).unwrap());
        assert_eq!(counts, [0, 4000, 1100, 1000, 1_000_000]);
        assert!(
            ["", "1.5", "-1", "nan", "inf", "4x"].iter().all(|text| parse_count(text).is_err())
        );
    }

    #[test]
    fn steps_are_shown_to_three_figures() {
        let shown = [999, 1234, 99_960, 999_700, 64_000_000].map(|steps| Steps(steps).to_string());
        assert_eq!(shown, ["999", "1.23k", "100k", "1.00M", "64.0M"]);
    }

    #[test]
    fn times_are_read_with_units_or_as_seconds() {
        for (text, seconds) in
            [("90s", 90.0), ("1h30m", 5400.0), ("0.5", 0.5), ("1.5s", 1.5), ("250ms", 0.25)]
        {
            assert_eq!(text.parse::<TimeLimit>().unwrap().0.as_secs_f64(), seconds);
        }
        for text in ["", "0s", "-1", "soon", "inf", "5M", "1h30M"] {
            assert!(text.parse::<TimeLimit>().is_err(), "{text}");
        }
    }
}
