"""What the generated checks, decoders and encoders call."""
