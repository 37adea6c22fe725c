//! The values that a sweep tries for one key.

use std::str::FromStr;

use crate::error::{Error, Result};

/// A key of the config, and the values to give it in turn. It is written `KEY=A,B,C`.
#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    pub(super) key: String,
    /// Each is as [`ConfigFile::set`](crate::run::ConfigFile::set) takes it.
    pub(super) values: Vec<String>,
}

impl Variation {
    /// Dotted, if it is in a table.
    pub fn key(&self) -> &str {
        &self.key
    }
}

impl FromStr for Variation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |problem: &str| Err(Error::Invalid(format!("in `{text}`: {problem}")));
        let (key, list) = text.split_once('=').unwrap_or_default();
        let (key, values) = (key.trim(), split(list));
        if key.is_empty() || values.contains(&"") {
            return refuse("expected KEY=A,B,C, such as ga.mutation.sigma=2,5,10");
        }
        if key == "seed" {
            return refuse(
                "every setting gets each seed; `--seeds` says how many, and `--seed` the first",
            );
        }
        Ok(Self { key: key.into(), values: values.into_iter().map(String::from).collect() })
    }
}

/// Splits at each comma that is outside any brackets and quotes.
fn split(list: &str) -> Vec<&str> {
    let (mut depth, mut quote) = (0, None);
    let is_divider = |character| {
        match (quote, character) {
            (Some(opening), _) => quote = quote.filter(|_| character != opening),
            (None, '"' | '\'') => quote = Some(character),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth -= 1,
            (None, _) => return character == ',' && depth == 0,
        }
        false
    };
    list.split(is_divider).map(str::trim).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn lists_tables_and_strings_keep_their_commas(
            values in prop::collection::vec(r#"-?[0-9]\.5|64M|\[1, \[2,3\]\]|\{ kind = "a,\]", size = 2 \}|'[é,\["]{0,3}'"#, 1..5)
        ) {
            let expected = Variation { key: "a.b".into(), values: values.clone() };
            prop_assert_eq!(format!("a.b={}", values.join(" ,")).parse::<Variation>().unwrap(), expected);
        }

        #[test]
        fn any_text_is_refused_or_loses_nothing(text in r#"[a=, \[\]{}'"é]{0,12}"#) {
            if let Ok(Variation { key, values }) = text.parse() {
                prop_assert_eq!(format!("{key}={}", values.join(",")).replace(' ', ""), text.replace(' ', ""));
            }
        }
    }
}
