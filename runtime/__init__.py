"""The code that every generated package carries. It knows no protocol: the package hands it a `Protocol`."""
