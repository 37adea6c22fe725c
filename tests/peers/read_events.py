"""read_events.py LOGDIR: prints TensorBoard's {run: {tag: [[step, value], ...]}}, as JSON."""

import json
import sys

from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer

# Nothing is sampled or purged, so a step that is written twice is read twice.
runs = EventMultiplexer(size_guidance={"scalars": 0}, purge_orphaned_data=False)
runs.AddRunsFromDirectory(sys.argv[1]).Reload()
print(json.dumps({
    run: {tag: [[event.step, event.value] for event in runs.Scalars(run, tag)] for tag in tags["scalars"]}
    for run, tags in runs.Runs().items()
}))
