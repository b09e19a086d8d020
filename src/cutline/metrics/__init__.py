"""Caption metrics. `evaluation.evaluate` is the way in; `quick` has plain calls for training."""
