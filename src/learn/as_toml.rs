//! Saves a learner's settings as TOML. A checkpoint's own format does not name its fields, so it
//! could neither hold a tagged enum nor survive a new setting.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<S: Serializer>(
    settings: &impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    toml::to_string(settings).map_err(serde::ser::Error::custom)?.serialize(serializer)
}

pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    toml::from_str(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
