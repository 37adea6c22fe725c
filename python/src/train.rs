//! A training run, from its settings to its end.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use serde_json::Value;
use snakepit::run::{ConfigFile, Run};

use crate::error::Result;

/// Returns what `train --json` prints, with its `history` and its `notes`. `on_round` gets each new row
/// of metrics, and says whether to stop. The run is saved before an exception is passed on.
#[pyfunction]
pub fn train(
    py: Python,
    config: Option<PathBuf>,
    settings: &str,
    out: Option<PathBuf>,
    resume: Option<PathBuf>,
    on_round: Option<Py<PyAny>>,
) -> Result<String> {
    py.detach(|| {
        let mut file = config.as_deref().map(ConfigFile::read).transpose()?.unwrap_or_default();
        file.set_table(serde_json::from_str(settings)?)?;
        let (mut run, mut notes) = open(file, out, resume)?;
        let (spec, mut told, mut stop) = (run.world().spec(), run.history().len(), Ok(false));
        let mut should_stop = |run: &Run| {
            Python::attach(|py| {
                py.check_signals()?;
                while let (Some(on_round), Some(round)) = (&on_round, run.history().get(told)) {
                    told += 1;
                    if on_round.call1(py, (round.to_json(&spec).to_string(),))?.is_truthy(py)? {
                        return Ok(true);
                    }
                }
                PyResult::Ok(false)
            })
        };
        let ending = run.train(|run| {
            stop = should_stop(run);
            if let Ok(false) = stop { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        // A run that ends by itself has a last round to tell of.
        if !stop? {
            should_stop(&run)?;
        }
        notes.extend_from_slice(run.notes());
        let mut summary = run.to_json(ending);
        summary["history"] =
            Value::from_iter(run.history().iter().map(|round| round.to_json(&spec)));
        summary["notes"] = notes.into();
        Ok(summary.to_string())
    })
}

fn open(
    file: ConfigFile,
    out: Option<PathBuf>,
    resume: Option<PathBuf>,
) -> Result<(Run, Vec<String>)> {
    if let Some(folder) = resume {
        return Ok((Run::resume(&folder, &file.for_resuming()?)?, Vec::new()));
    }
    let (config, notes) = file.for_training(None, None)?;
    let run = match out {
        Some(folder) => Run::create(&folder, config),
        None => Run::create_numbered(Path::new("runs"), config),
    };
    Ok((run?, notes))
}
