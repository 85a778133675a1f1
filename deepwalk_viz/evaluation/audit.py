from deepwalk_viz.evaluation.protocol import audit as audit
