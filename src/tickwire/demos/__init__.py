"""Programs that show tickwire at work. Each package here, but for `kit`, has a `main` that is `tickwire demo NAME`."""
