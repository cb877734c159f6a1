"""Generate exact, fast Python codecs for protocols with several live revisions."""
