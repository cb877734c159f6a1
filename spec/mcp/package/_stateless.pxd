# Translations to and from a stateless revision pass through this module.
