"""The parts that methods are assembled from: rules, proposals, scores and decoding."""
