# Every frame of a stateless revision passes through this module.
