"""Made-up training scans, for what labelled data lacks. They teach; they never score a model."""
