"""The benchmark of back-propagation through time, with a softmax output."""
