"""From windows to focus. Each metric is a `Decoder`, with one line in `registry.DECODERS`."""
