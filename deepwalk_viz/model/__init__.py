"""DeepWalk itself: walks, tree, kernels and the training loop."""
